#pragma once

#include "kernels/cuda/strings.cuh"
#include "kernels/recipe.hpp"

namespace ecga::cuda {

/// A recipe on the device, which makes any strings of its population on demand.
class Sampler {
 public:
  Sampler() = default;
  Sampler(const Context& context, const Recipe& recipe);

  /// Writes all of `target`. `copied` holds the recipe's copied winners, if it has any.
  void generate(const Context& context, const Picks& picks, const Strings& copied,
                const Strings& target) const;

 private:
  RandomStream stream_;
  std::uint32_t population_ = 0;
  std::uint32_t shuffled_ = 0;
  std::uint32_t group_count_ = 0;
  RaggedBuffer<std::uint32_t> groups_;
  RaggedBuffer<uint2> ranks_;  ///< For each group, the first rank and the bits of each pattern.
  Buffer<Permutation> shuffles_;
};

}  // namespace ecga::cuda
