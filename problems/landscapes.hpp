#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "problems/term_sum.hpp"

// The sums that files and generators both make.
namespace ecga {

/// Two variables.
struct Edge {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
};

/// How many times the magnitudes of its input the terms of each sum may weigh.
inline constexpr int cut_growth = 4;
inline constexpr int spin_growth = 9;

/// The weight of the edges whose two bits differ.
[[nodiscard]] TermSum cut_sum(std::span<const Edge> edges, std::span<const Score> weights);

/// The couplings of the edges whose two bits agree, less those of the others.
[[nodiscard]] TermSum spin_sum(std::span<const Edge> edges, std::vector<Score> couplings);

/// A table of 2^order values at every `step`-th literal. One that passes the end is cut short, and
/// uses only its first values.
[[nodiscard]] TermSum chain_sum(std::span<const std::uint32_t> literals, std::uint32_t order,
                                std::uint32_t step, std::vector<Score> values);

/// The highest score of a chain_sum(), by dynamic programming in one pass over its values.
[[nodiscard]] Score best_of_chain(const TermSum& chain, std::uint32_t step);

}  // namespace ecga
