#pragma once

#include <cstddef>
#include <cstdint>
#include <ecga/bit_matrix.hpp>
#include <vector>

#include "core/host_device.hpp"

namespace ecga {

/// A copy of some strings in tiles of 32, each with one word for each variable. A function that
/// reads one string at a time then stays within a few cache lines.
class Tiles {
 public:
  static constexpr std::uint32_t width = 32;

  explicit Tiles(BitView strings)
      : length_(strings.length), words_(ceil_div(strings.count, width) * length_) {
    for (std::size_t tile = 0; tile * width < strings.count; ++tile) {
      for (std::uint32_t v = 0; v < strings.length; ++v) {
        words_[(tile * length_) + v] =
            static_cast<unsigned>(strings.slice(v)[tile / 2] >> (width * (tile % 2)));
      }
    }
  }

  /// The tile in which this string has the place `string % width`.
  [[nodiscard]] const unsigned* of(std::uint32_t string) const {
    return &words_[string / width * length_];
  }

 private:
  std::size_t length_;
  std::vector<unsigned> words_;
};

}  // namespace ecga
