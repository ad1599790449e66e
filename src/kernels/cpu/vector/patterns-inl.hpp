// Highway includes this file once for each target.
#if defined(ECGA_CPU_PATTERNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ECGA_CPU_PATTERNS_INL
#undef ECGA_CPU_PATTERNS_INL
#else
#define ECGA_CPU_PATTERNS_INL
#endif

#include <bit>

#include "kernels/cpu/vector/slicing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ecga::cpu::HWY_NAMESPACE {

inline constexpr hn::CappedTag<Word, line_words> u64;

/// Up to this many variables, 2^k population counts cost less than a histogram.
inline constexpr std::size_t max_popcount_bits = HWY_TARGET == HWY_AVX3_DL ? 8
                                                 : lanes >= 16             ? 7
                                                 : lanes >= 8              ? 6
                                                                           : 4;

/// Writes a AND b, and returns its ones.
HWY_INLINE std::uint32_t count_both(const Word* a, const Word* b, std::size_t words, Word* both) {
  auto ones = hn::Zero(u64);
  for (std::size_t word = 0; word < words; word += hn::Lanes(u64)) {
    const auto bits = hn::And(hn::Load(u64, a + word), hn::Load(u64, b + word));
    hn::Store(bits, u64, both + word);
#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_SCALAR
    ones = hn::Add(ones, hn::PopulationCount(bits));
#else
    const hn::Repartition<std::uint8_t, decltype(u64)> u8;
    ones = hn::Add(ones, hn::SumsOf8(hn::PopulationCount(hn::BitCast(u8, bits))));
#endif
  }
  return static_cast<std::uint32_t>(hn::GetLane(hn::SumOfLanes(u64, ones)));
}

/// Counts the columns in which each subset of the variables is all ones, then takes the Moebius
/// transform.
inline void count_by_subsets(const Columns& columns, std::span<const std::uint32_t> variables,
                             std::uint32_t* counts) {
  constexpr std::size_t step = 32;
  const std::size_t patterns = std::size_t{1} << variables.size();
  // products[j] is the AND of the last subset whose lowest variable is j.
  alignas(line_bytes) std::array<std::array<Word, step * line_words>, max_popcount_bits> products;
  for (const Stretch& stretch : columns.stretches) {
    for (std::size_t line = stretch.first_line; line < stretch.end_line(); line += step) {
      const std::size_t words = std::min(step, stretch.end_line() - line) * line_words;
      for (std::size_t subset = 1; subset < patterns; ++subset) {
        const auto lowest = static_cast<std::size_t>(std::countr_zero(subset));
        const std::size_t rest = subset & (subset - 1);
        const Word* row = columns.at(variables[lowest], line);
        const Word* others =
            rest == 0 ? row : products[static_cast<std::size_t>(std::countr_zero(rest))].data();
        counts[subset] += stretch.weight * count_both(row, others, words, products[lowest].data());
      }
    }
  }
  counts[0] = columns.total;
  for (std::size_t bit = 1; bit < patterns; bit *= 2) {
    for (std::size_t subset = bit; subset < patterns; subset = (subset + 1) | bit) {
      counts[subset - bit] -= counts[subset];
    }
  }
}

inline void count_by_histogram(const Columns& columns, std::span<const std::uint32_t> variables,
                               std::uint32_t* counts) {
  alignas(line_bytes) std::array<Word, 32 * line_words> lines;
  alignas(line_bytes) std::array<std::uint32_t, line_bits> patterns;
  for (const Stretch stretch : columns.stretches) {
    for (std::size_t line = stretch.first_line; line < stretch.end_line(); ++line) {
      for (std::size_t j = 0; j < variables.size(); ++j) {
        hwy::CopyBytes<line_bytes>(columns.at(variables[j], line), &lines[j * line_words]);
      }
      unslice(lines.data(), line_words, variables.size(), patterns.data());
#pragma GCC unroll 8
      for (const std::uint32_t pattern : patterns) {
        counts[pattern] += stretch.weight;
      }
    }
    const auto padding = static_cast<std::uint32_t>(stretch.lines() * line_bits) - stretch.columns;
    counts[0] -= stretch.weight * padding;
  }
}

inline void count_patterns(const Columns& columns, std::span<const std::uint32_t> variables,
                           std::uint32_t* counts) {
  std::fill_n(counts, std::size_t{1} << variables.size(), 0U);
  if (variables.size() <= max_popcount_bits) {
    count_by_subsets(columns, variables, counts);
  } else {
    count_by_histogram(columns, variables, counts);
  }
}

}  // namespace ecga::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
