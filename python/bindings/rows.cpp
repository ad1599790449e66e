#include "python/bindings/rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <vector>

namespace ecga::python {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t low_bits = 0x0101010101010101;

/// Calls use(first, strings, variable, width) on tiles of up to 64 strings and 8 variables. The
/// width of a whole tile is a constant, which makes its copies single instructions.
template <class Use>
void for_tiles(std::size_t count, std::uint32_t length, const Use& use) {
  for (std::size_t first = 0; first < count; first += 64) {
    const std::size_t strings = std::min<std::size_t>(64, count - first);
    std::uint32_t variable = 0;
    for (; variable + 8 <= length; variable += 8) {
      use(first, strings, variable, std::integral_constant<std::uint32_t, 8>());
    }
    if (variable < length) {
      use(first, strings, variable, length % 8);
    }
  }
}

using Words = std::array<std::uint64_t, 8>;

/// Byte j of word i becomes byte i of word j.
inline Words transposed(Words words) {
  constexpr std::array<std::uint64_t, 3> masks{0x00ff00ff00ff00ff, 0x0000ffff0000ffff,
                                               0x00000000ffffffff};
#pragma GCC unroll 3
  for (unsigned level = 0; level < masks.size(); ++level) {
    const unsigned step = 1U << level;
#pragma GCC unroll 8
    for (unsigned i = 0; i < words.size(); ++i) {
      if ((i & step) == 0) {
        const std::uint64_t change = ((words[i] >> (8 * step)) ^ words[i | step]) & masks[level];
        words[i] ^= change << (8 * step);
        words[i | step] ^= change;
      }
    }
  }
  return words;
}

void unpack_bits(BitView strings, std::uint8_t* rows) {
  const std::uint32_t length = strings.length;
  for_tiles(strings.count, length,
            [&](std::size_t first, std::size_t count, std::uint32_t variable, auto width) {
              Words words{};
              for (std::uint32_t j = 0; j < width; ++j) {
                words[j] = strings.slice(variable + j)[first / 64];
              }
              words = transposed(words);
              std::uint8_t* corner = rows + (first * length) + variable;
              for (std::size_t i = 0; i < count; ++i) {
                const std::uint64_t bytes = (words[i / 8] >> (i % 8)) & low_bits;
                std::memcpy(corner + (i * length), &bytes, width);
              }
            });
}

/// A tile of 512 rows fills a cache line of each slice, and its rows are read in long pieces. Each
/// 8 of them first become one row of bytes.
BitMatrix pack_bits(const std::uint8_t* rows, std::uint32_t count, std::uint32_t length,
                    ThreadPool pool) {
  constexpr std::uint32_t tall = 512;
  constexpr std::uint32_t wide = 4032;  // With a power of two, a column would share a cache set.
  BitMatrix matrix(count, length);
  const auto pack_band = [&matrix, rows, length](std::size_t first, std::size_t end,
                                                 std::size_t /*thread*/) {
    std::vector<std::uint64_t> octets;
    const std::size_t height = end - first;
    const std::size_t words_tall = (height + 63) / 64;
    for (std::uint32_t left = 0; left < length; left += wide) {
      const std::uint32_t width = std::min(length - left, std::uint32_t{wide});
      const std::size_t pitch = (width + 7) / 8;
      octets.assign(8 * words_tall * pitch, 0);
      for (std::size_t i = 0; i < height; ++i) {
        const std::uint8_t* row = rows + ((first + i) * length) + left;
        auto* const bytes = reinterpret_cast<std::uint8_t*>(&octets[i / 8 * pitch]);
        const auto mark = static_cast<std::uint8_t>(1U << (i % 8));
        for (std::size_t v = 0; v < width; ++v) {
          bytes[v] |= static_cast<std::uint8_t>(-(row[v] & 1U)) & mark;
        }
      }
      for (std::uint32_t v = 0; v < width; v += 8) {
        for (std::size_t word = 0; word < words_tall; ++word) {
          Words words;
          for (std::size_t j = 0; j < words.size(); ++j) {
            words[j] = octets[(((8 * word) + j) * pitch) + (v / 8)];
          }
          words = transposed(words);
          for (std::uint32_t j = 0; j < std::min(8U, width - v); ++j) {
            matrix.slice(left + v + j)[(first / 64) + word] = words[j];
          }
        }
      }
    }
  };
  pool.for_ranges(count, tall, pack_band);
  return matrix;
}

}  // namespace

void unpack(BitView strings, const Variables& variables, std::uint8_t* rows) {
  if (variables.are_bits()) {
    unpack_bits(strings, rows);
    return;
  }
  std::vector<std::uint8_t> bits(std::size_t{64} * strings.length);
  for (std::uint32_t first = 0; first < strings.count; first += 64) {
    const std::uint32_t count = std::min(64U, strings.count - first);
    unpack_bits({strings.words + (first / 64), strings.stride, strings.length, count}, bits.data());
    const std::uint8_t* bit = bits.data();
    for (std::uint32_t i = 0; i < count; ++i) {
      for (std::uint32_t v = 0; v < variables.size(); ++v) {
        unsigned value = 0;
        for (std::uint32_t place = 0; place < variables.width(v); ++place) {
          value |= unsigned{*bit++} << place;
        }
        *rows++ = static_cast<std::uint8_t>(value);
      }
    }
  }
}

BitMatrix pack(const std::uint8_t* rows, std::uint32_t count, const Variables& variables,
               ThreadPool pool) {
  if (variables.are_bits()) {
    return pack_bits(rows, count, variables.size(), pool);
  }
  BitMatrix matrix(count, variables.bits());
  for (std::uint32_t i = 0; i < count; ++i) {
    for (std::uint32_t v = 0; v < variables.size(); ++v) {
      variables.set(matrix, i, v, *rows++);
    }
  }
  return matrix;
}

}  // namespace ecga::python
