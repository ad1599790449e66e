#include "ga/variation.hpp"

#include <cmath>
#include <limits>

namespace ecga {

std::vector<std::uint32_t> survival_table(double rate) {
  if (rate == 0) {
    return {};
  }
  constexpr std::uint64_t one = std::numeric_limits<std::uint64_t>::max();
  const std::uint64_t flips = rate < 1 ? static_cast<std::uint64_t>(std::ldexp(rate, 64)) : one;
  std::vector<std::uint32_t> table(segment_bits + 1);
  std::uint64_t survives = one;
  for (std::uint32_t& entry : table) {
    entry = static_cast<std::uint32_t>(survives >> 32U);
    survives -= scale_fraction(survives, flips);
  }
  return table;
}

}  // namespace ecga
