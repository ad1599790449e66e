#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace ecga {

/// What selection compares: higher is better, whatever the problem's sense. An integer, so that
/// every back end ranks strings alike.
using Score = std::int64_t;

enum class Sense : std::uint8_t { maximize, minimize };

/// The score of NaN, which loses to every number.
inline constexpr Score worst_score = std::numeric_limits<Score>::min();

/// Ranks a real fitness without rounding it. The two zeros tie.
[[nodiscard]] constexpr Score score_of(double fitness, Sense sense) {
  constexpr Score magnitude_bits = std::numeric_limits<Score>::max();
  constexpr Score infinity = Score{0x7ff} << 52U;
  const auto bits = std::bit_cast<Score>(fitness);
  const Score magnitude = bits & magnitude_bits;
  if (magnitude > infinity) {
    return worst_score;
  }
  return (bits < 0) == (sense == Sense::minimize) ? magnitude : -magnitude;
}

/// The inverse of score_of().
[[nodiscard]] constexpr double fitness_of(Score score, Sense sense) {
  if (score == worst_score) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const Score value = sense == Sense::maximize ? score : -score;
  return value < 0 ? -std::bit_cast<double>(-value) : std::bit_cast<double>(value);
}

}  // namespace ecga
