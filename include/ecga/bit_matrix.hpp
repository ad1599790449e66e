#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace ecga {

/// Bit-sliced strings that someone else owns: variable v of string i is bit i % 64 of
/// words[v * stride + i / 64]. Bits past `count` are zero.
struct BitView {
  const std::uint64_t* words = nullptr;
  std::size_t stride = 0;    ///< Words from one variable to the next.
  std::uint32_t length = 0;  ///< Variables in a string.
  std::uint32_t count = 0;   ///< Strings.

  [[nodiscard]] const std::uint64_t* slice(std::uint32_t variable) const {
    return words + (variable * stride);
  }
  [[nodiscard]] bool get(std::uint32_t string, std::uint32_t variable) const {
    return ((slice(variable)[string / 64] >> (string % 64)) & 1U) != 0;
  }
};

/// Owns `count` strings of `length` bits, all zero at first, laid out as BitView describes with a
/// stride of ceil(count / 64).
class BitMatrix {
 public:
  BitMatrix() = default;
  BitMatrix(std::uint32_t count, std::uint32_t length);

  /// From strings of '0' and '1', variable 0 first. Throws InputError on any other character, and
  /// when the lengths differ.
  static BitMatrix from_strings(const std::vector<std::string>& strings);

  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] std::uint32_t length() const { return length_; }
  [[nodiscard]] std::size_t stride() const { return (std::size_t{count_} + 63) / 64; }
  [[nodiscard]] BitView view() const {
    return {.words = words_.data(), .stride = stride(), .length = length_, .count = count_};
  }
  [[nodiscard]] std::uint64_t* slice(std::uint32_t variable) {
    return words_.data() + (variable * stride());
  }

  [[nodiscard]] bool get(std::uint32_t string, std::uint32_t variable) const {
    return view().get(string, variable);
  }
  void set(std::uint32_t string, std::uint32_t variable, bool value) {
    std::uint64_t& word = slice(variable)[string / 64];
    const std::uint64_t bit = std::uint64_t{1} << (string % 64);
    word = value ? word | bit : word & ~bit;
  }

  /// One string as '0' and '1', variable 0 first.
  [[nodiscard]] std::string string(std::uint32_t index) const;

  bool operator==(const BitMatrix&) const = default;

 private:
  std::uint32_t count_ = 0;
  std::uint32_t length_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace ecga
