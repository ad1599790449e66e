#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "core/dice.hpp"
#include "hybrid/trials.hpp"

namespace ecga::hybrid {

/// Identifies a set. The key of a symmetric difference is the exclusive or of the keys.
[[nodiscard]] inline std::uint64_t key_of(Variables set) {
  std::uint64_t key = 0;
  for (const std::uint32_t variable : set) {
    key ^= scramble(variable);
  }
  return key;
}

/// Adds the draws that solve needs.
class Dice : public ecga::Dice {
 public:
  using ecga::Dice::Dice;

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t size = items.size(); size > 1; --size) {
      std::swap(items[size - 1], items[below(size)]);
    }
  }

  std::vector<std::uint32_t> order(std::size_t size) {
    std::vector<std::uint32_t> items(size);
    std::iota(items.begin(), items.end(), 0U);
    shuffle(items);
    return items;
  }

  String string(std::uint32_t length) {
    String bits(length);
    for (std::uint8_t& bit : bits) {
      bit = static_cast<std::uint8_t>(below(2));
    }
    return bits;
  }
};

}  // namespace ecga::hybrid
