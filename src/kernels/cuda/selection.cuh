#pragma once

#include "kernels/backend.hpp"
#include "kernels/cuda/strings.cuh"

namespace ecga::cuda {

[[nodiscard]] Fittest find_fittest(const Queue& queue, const Buffer<Score>& scores);

/// The outcome of a generation's tournaments.
struct Selection {
  Staging staging;
  Buffer<std::uint32_t> strings;  ///< For each column of the winners, its string or no_string.
  Buffer<std::uint32_t> columns;  ///< For each tournament, its winner's column. Empty if the same.
};

/// With `distinct`, a string that wins several times takes one column, of that weight.
[[nodiscard]] Selection hold_tournaments(const Queue& queue, const Tournament& tournament,
                                         const Buffer<Score>& scores, bool distinct);

}  // namespace ecga::cuda
