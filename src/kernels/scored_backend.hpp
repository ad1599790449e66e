#pragma once

#include <cstdint>
#include <vector>

#include "kernels/backend.hpp"

namespace ecga {

/// A back end that shows the scores it holds, so that reports need not score a string again. Every
/// Engine's back end is one.
class ScoredBackend : public Backend {
 public:
  /// Of strings first .. first + count - 1 of the present population.
  [[nodiscard]] virtual std::vector<Score> scores(std::uint32_t first, std::uint32_t count) = 0;
};

[[nodiscard]] inline std::vector<Score> present_scores(Backend& backend, std::uint32_t first,
                                                       std::uint32_t count) {
  return dynamic_cast<ScoredBackend&>(backend).scores(first, count);
}

}  // namespace ecga
