#pragma once

#include <cstdint>
#include <ecga/score.hpp>

#include "ga/variation.hpp"

// How the simple GA draws a parent, on either back end. Tournaments are in kernels/tournament.hpp.
namespace ecga {

/// Draws a rank, 0 being the best.
struct RankDraw {
  RandomStream stream;
  std::uint32_t ranks = 0;  ///< Only these may be drawn.
  bool linear = false;      ///< Rank r has the weight ranks - r. Otherwise all have the same.

  [[nodiscard]] ECGA_HOST_DEVICE std::uint32_t operator()(std::uint32_t parent) const {
    const RandomBlock block = stream.block(parent, 0);
    const std::uint64_t a = draw_below(block, 0, ranks);
    // Of the ranks * (ranks + 1) pairs, 2 (ranks - r) have the minimum r.
    const std::uint64_t b = linear ? draw_below(block, 1, std::uint64_t{ranks} + 1) : a;
    return static_cast<std::uint32_t>(a < b ? a : b);
  }
};

/// A roulette wheel with whole weights, so that any order of adding them gives the same sums.
struct Wheel {
  RandomStream stream;
  Score lowest = 0;  ///< Of those whose fitness is finite. Scores below it have no weight.
  Score highest = 0;
  bool real = false;  ///< The scores are score_of() a fitness. Otherwise they are linear in it.

  /// From 1 at `lowest` to 2^31 + 1 at `highest`.
  [[nodiscard]] ECGA_HOST_DEVICE std::uint64_t weight(Score score) const {
    if (score <= lowest) {
      return score == lowest ? 1 : 0;
    }
    return 1 + static_cast<std::uint64_t>(lead(score) / lead(highest) * 0x1p31);
  }

  /// The string that a parent's spin lands on. `sums[i]` is the weight of strings 0 to i.
  [[nodiscard]] ECGA_HOST_DEVICE std::uint32_t spin(const std::uint64_t* sums, std::uint32_t count,
                                                    std::uint32_t parent) const {
    const std::uint64_t ball = draw_below(stream.block(parent, 0), 0, sums[count - 1]);
    std::uint32_t string = 0;
    for (std::uint32_t span = count; span > 1; span -= span / 2) {
      string += sums[string + (span / 2) - 1] <= ball ? span / 2 : 0;
    }
    return string;
  }

 private:
  /// Over `lowest`. Every step is rounded as IEEE 754 says, fused or not, so the back ends agree.
  [[nodiscard]] ECGA_HOST_DEVICE double lead(Score score) const {
    if (!real) {
      return static_cast<double>(static_cast<std::uint64_t>(score) -
                                 static_cast<std::uint64_t>(lowest));
    }
    const double low = fitness_of(lowest, Sense::maximize);
    // Halved where the difference could overflow.
    const double scale = low < -0x1p960 ? 0.5 : 1;
    return (fitness_of(score, Sense::maximize) * scale) - (low * scale);
  }
};

}  // namespace ecga
