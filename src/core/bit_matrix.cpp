#include <fmt/format.h>

#include <ecga/bit_matrix.hpp>
#include <ecga/error.hpp>

#include "core/names.hpp"

namespace ecga {

BitMatrix::BitMatrix(std::uint32_t count, std::uint32_t length)
    : count_(count), length_(length), words_(stride() * length) {}

BitMatrix BitMatrix::from_strings(const std::vector<std::string>& strings) {
  BitMatrix matrix(static_cast<std::uint32_t>(strings.size()),
                   strings.empty() ? 0 : static_cast<std::uint32_t>(strings[0].size()));
  for (std::uint32_t i = 0; i < matrix.count(); ++i) {
    const std::string& string = strings[i];
    if (string.size() != matrix.length()) {
      throw InputError(fmt::format("string {} has {} bits, but the first has {}", i, string.size(),
                                   matrix.length()));
    }
    for (std::uint32_t v = 0; v < matrix.length(); ++v) {
      if (string[v] != '0' && string[v] != '1') {
        throw InputError(
            fmt::format("bit {} is {}, but a bit is 0 or 1", v, quote(string.substr(v, 1))));
      }
      matrix.set(i, v, string[v] == '1');
    }
  }
  return matrix;
}

std::string BitMatrix::string(std::uint32_t index) const {
  std::string text(length_, '0');
  for (std::uint32_t v = 0; v < length_; ++v) {
    text[v] = get(index, v) ? '1' : '0';
  }
  return text;
}

}  // namespace ecga
