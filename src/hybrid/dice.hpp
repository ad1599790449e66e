#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "core/random.hpp"
#include "core/string_hash.hpp"
#include "hybrid/trials.hpp"

namespace ecga::hybrid {

[[nodiscard]] inline std::uint64_t scramble(std::uint64_t word) {
  StringHash hash(0);
  hash.add(word);
  return hash.value();
}

/// Identifies a set. The key of a symmetric difference is the exclusive or of the keys.
[[nodiscard]] inline std::uint64_t key_of(Variables set) {
  std::uint64_t key = 0;
  for (const std::uint32_t variable : set) {
    key ^= scramble(variable);
  }
  return key;
}

/// The random numbers of one sequential task. Philox gives the start, and a cheaper mixer the rest,
/// since annealing draws one for nearly every flip that it considers.
class Dice {
 public:
  Dice(std::uint64_t seed, Purpose purpose, std::uint64_t epoch, std::uint32_t task = 0) {
    const RandomStream stream{
        .seed = seed, .epoch = static_cast<std::uint32_t>(epoch), .purpose = purpose};
    const RandomBlock block = stream.block(task, static_cast<std::uint32_t>(epoch >> 32U));
    counter_ = (std::uint64_t{block[0]} << 32U) | block[1];
  }

  std::uint64_t next() { return scramble(counter_ += 0x9e3779b97f4a7c15ULL); }

  /// `size` is at most 2^32.
  std::uint32_t below(std::uint64_t size) {
    return static_cast<std::uint32_t>(((next() >> 32U) * size) >> 32U);
  }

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

 private:
  std::uint64_t counter_;
};

}  // namespace ecga::hybrid
