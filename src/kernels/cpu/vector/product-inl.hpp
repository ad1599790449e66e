// Highway includes this file once for each target.
#if defined(ECGA_CPU_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ECGA_CPU_PRODUCT_INL
#undef ECGA_CPU_PRODUCT_INL
#else
#define ECGA_CPU_PRODUCT_INL
#endif

#include <hwy/cache_control.h>

#include <bit>

#include "kernels/cpu/vector/slicing-inl.hpp"

// The inner loops of the product that product.hpp describes.
HWY_BEFORE_NAMESPACE();
namespace ecga::cpu::HWY_NAMESPACE {

using Marks = std::array<Word, max_piece_lines * line_words>;

/// Writes the indicator's bits for the piece's lines. Padding columns spell pattern 0.
HWY_INLINE void mark(const Columns& columns, Stretch piece, Indicator row, Marks& marks) {
  const std::size_t end = piece.lines() * line_lanes;
  for (std::uint32_t j = 0; j < row.bits; ++j) {
    const Word* bits = columns.at(row.variables[j], piece.first_line);
    const Vec flip = hn::Set(u32, ((row.pattern >> j) & 1U) - 1);
    for (std::size_t lane = 0; lane < end; lane += lanes) {
      const Vec agrees = hn::Xor(load(bits, lane), flip);
      store(j == 0 ? agrees : hn::And(agrees, load(marks.data(), lane)), marks.data(), lane);
    }
  }
}

/// The entry of a piece's column 0. Entry 0 is the line of zeros.
inline constexpr std::size_t first_entry = line_words;

/// For each byte, the entries of its set bits.
inline constexpr auto entries_of_byte = [] {
  std::array<std::array<std::uint16_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::size_t bit = 0, found = 0; bit < 8; ++bit) {
      if (((byte >> bit) & 1U) != 0) {
        table[byte][found++] = static_cast<std::uint16_t>(first_entry + (bit * line_words));
      }
    }
  }
  return table;
}();

/// Lists a byte of marks at a time. Returns the end of the list.
HWY_INLINE std::uint16_t* list_dense(std::span<const Word> marks, std::uint16_t* end) {
  constexpr hn::CappedTag<std::uint16_t, 8> u16;
  auto base = hn::Zero(u16);
#pragma GCC unroll 8
  for (const std::byte byte : std::as_bytes(marks)) {
    const auto bits = static_cast<unsigned>(byte);
    for (std::size_t i = 0; i < 8; i += hn::Lanes(u16)) {
      hn::StoreU(hn::Add(base, hn::LoadU(u16, &entries_of_byte[bits][i])), u16, end + i);
    }
    end += std::popcount(bits);
    base = hn::Add(base, hn::Set(u16, 8 * line_words));
  }
  return end;
}

/// Lists `step` marks at a time whether or not a word has so many, which saves mispredictions.
template <std::size_t step>
HWY_INLINE std::uint16_t* list_sparse(std::span<const Word> marks, std::uint16_t* end) {
  std::size_t base = first_entry;
  for (Word word : marks) {
    std::uint16_t* entry = end;
    end += std::popcount(word);
    do {
      for (std::size_t i = 0; i < step; ++i, word &= word - 1) {
        const auto bit = static_cast<std::size_t>(std::countr_zero(word));
        *entry++ = static_cast<std::uint16_t>(base + (bit * line_words));
        __asm__("" : "+r"(entry));  // Scalar stores beat the vector that the compiler would build.
      }
    } while (word != 0);
    base += 64 * line_words;
  }
  return end;
}

inline void list_columns(const Columns& columns, Stretch piece, std::span<const Indicator> rows,
                         Lists lists) {
  alignas(line_bytes) Marks marks;
  const std::span words(marks.data(), ceil_div(piece.columns, 64));
  for (const Indicator& row : rows) {
    mark(columns, piece, row, marks);
    words.back() &= ~Word{0} >> ((0U - piece.columns) % 64);
    const std::uint32_t rarity = columns.total / std::max(row.count, 1U);
    std::uint16_t* end = rarity < 16    ? list_dense(words, lists.entries)
                         : rarity < 100 ? list_sparse<5>(words, lists.entries)
                                        : list_sparse<2>(words, lists.entries);
    std::fill_n(end, block_entries, std::uint16_t{0});
    const auto blocks = ceil_div(static_cast<std::size_t>(end - lists.entries), block_entries);
    *lists.blocks++ = static_cast<std::uint16_t>(blocks);
    lists.entries += blocks * block_entries;
  }
}

inline void pack_panel(const Columns& columns, Stretch piece, std::span<const Indicator> rows,
                       Word* panel) {
  constexpr std::size_t square = 32 * line_words;  // The lines of 32 columns.
  std::fill_n(panel, first_entry, Word{0});
  Word* const packed = panel + first_entry;
  // First each square gets, for each row, a number that holds the row's marks in its 32 columns.
  alignas(line_bytes) std::array<Marks, line_lanes> marks;
  for (std::size_t first = 0; first < line_bits; first += line_lanes) {
    for (std::size_t r = 0; r < line_lanes; ++r) {
      if (first + r < rows.size()) {
        mark(columns, piece, rows[first + r], marks[r]);
      } else {
        marks[r].fill(0);
      }
    }
    for (std::size_t line = 0; line < piece.lines(); ++line) {
      Word* to = packed + (line * line_lanes * square) + (first / line_lanes * line_words);
      transpose_square(lanes_of(marks[0].data()) + (line * line_lanes), 2 * marks[0].size(),
                       lanes_of(to), 2 * square);
    }
  }
  for (std::size_t i = 0; i < ceil_div(piece.columns, 32); ++i) {
    Word* const lines = packed + (i * square);
    slice_bytes<4>(lanes_of(lines), [lines](std::size_t bit, std::size_t lane, Vec bits) HWY_ATTR {
      store(bits, lines + (bit * line_words), lane);
    });
  }
}

/// Adds a and b to `sum` in every bit, and returns the carries.
HWY_INLINE Vec full_add(Vec& sum, Vec a, Vec b) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // In this form each instruction overwrites a register that is not needed again.
  sum.raw = _mm512_ternarylogic_epi32(sum.raw, a.raw, b.raw, 0x96);
  return {_mm512_ternarylogic_epi32(a.raw, b.raw, sum.raw, 0xd4)};
#else
  const Vec odd = hn::Xor(a, b);
  const Vec carry = hn::Or(hn::And(a, b), hn::And(odd, sum));
  sum = hn::Xor(sum, odd);
  return carry;
#endif
}

HWY_INLINE Vec half_add(Vec& sum, Vec a) {
  sum = hn::Xor(sum, a);
  return hn::AndNot(sum, a);
}

/// A sliced count of up to 511 for each bit of a vector.
using Tally = std::array<Vec, 9>;
inline constexpr std::size_t max_tally_blocks = 511 / block_entries;

/// Adds input(first) to input(first + 2^levels - 1) by a tree of carry-save adders, and returns
/// the carries into tally[levels].
template <std::size_t levels, class Input>
HWY_INLINE Vec add_tree(Tally& tally, const Input& input, std::size_t first) {
  if constexpr (levels == 0) {
    return input(first);
  } else {
    const Vec a = add_tree<levels - 1>(tally, input, first);
    const Vec b = add_tree<levels - 1>(tally, input, first + (std::size_t{1} << (levels - 1)));
    return full_add(tally[levels - 1], a, b);
  }
}

template <std::size_t levels, class Input>
HWY_INLINE void add_inputs(Tally& tally, const Input& input, std::size_t first) {
  Vec carry = add_tree<levels>(tally, input, first);
  for (std::size_t bit = levels; bit < tally.size(); ++bit) {
    carry = half_add(tally[bit], carry);
  }
}

template <class Input>
HWY_INLINE Tally tally_blocks(std::size_t blocks, const Input& input) {
  Tally tally;
  for (Vec& bit : tally) {
    bit = hn::Zero(u32);
  }
  for (std::size_t pair = 0; pair < blocks / 2; ++pair) {
    add_inputs<5>(tally, input, pair * 2 * block_entries);
  }
  if (blocks % 2 != 0) {
    add_inputs<4>(tally, input, (blocks - 1) * block_entries);
  }
  return tally;
}

/// Adds weight * tally to a sliced sum of `width` lines, which has room for it.
HWY_INLINE void add_tally(const Tally& tally, std::uint32_t weight, Word* sum, std::size_t width,
                          std::size_t lane) {
  for (; weight != 0; weight &= weight - 1) {
    const auto shift = static_cast<std::size_t>(std::countr_zero(weight));
    Vec carry = hn::Zero(u32);
#pragma GCC unroll 9
    for (std::size_t bit = 0; bit < tally.size(); ++bit) {
      if (shift + bit < width) {
        Vec bits = load(sum + ((shift + bit) * line_words), lane);
        carry = full_add(bits, carry, tally[bit]);
        store(bits, sum + ((shift + bit) * line_words), lane);
      }
    }
    for (std::size_t bit = shift + tally.size(); bit < width; ++bit) {
      Vec bits = load(sum + (bit * line_words), lane);
      carry = half_add(bits, carry);
      store(bits, sum + (bit * line_words), lane);
    }
  }
}

inline void add_lists(const Word* panel, std::span<const Indicator> rows, Lists lists,
                      std::uint32_t weight, Word* sums) {
  const std::uint16_t* entries = lists.entries;
  for (const Indicator& row : rows) {
    const auto width = static_cast<std::size_t>(std::bit_width(row.count));
    // The sums are seldom in the cache, and are needed only after the list.
    for (std::size_t bit = 0; *lists.blocks > 0 && bit < width; ++bit) {
      hwy::Prefetch(sums + (bit * line_words));
    }
    for (std::size_t left = *lists.blocks++; left > 0;) {
      const std::size_t blocks = std::min(left, max_tally_blocks);
      for (std::size_t lane = 0; lane < line_lanes; lane += lanes) {
        const Tally tally = tally_blocks(
            blocks, [=](std::size_t i) HWY_ATTR { return load(panel + entries[i], lane); });
        add_tally(tally, weight, sums, width, lane);
      }
      entries += blocks * block_entries;
      left -= blocks;
    }
    sums += width * line_words;
  }
}

inline Word add_in_registers(std::size_t blocks, Word seed) {
  const Vec input = hn::Set(u32, static_cast<std::uint32_t>(seed));
  const Tally tally = tally_blocks(blocks * (line_lanes / lanes), [&](std::size_t) HWY_ATTR {
    Vec unknown;
    // The compiler must take every input as new, at the cost of no instruction.
#if HWY_TARGET == HWY_SCALAR
    __asm__ volatile("" : "=r"(unknown.raw));
#elif HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128
    __asm__ volatile("" : "=v"(unknown.raw));
#else
    unknown = input;
    __asm__ volatile("" : "+m"(unknown));
#endif
    return unknown;
  });
  Vec all = input;
  for (const Vec& bit : tally) {
    all = hn::Xor(all, bit);
  }
  return hn::GetLane(all);
}

}  // namespace ecga::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
