#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/backend.hpp"

// What a back end must answer, worked out one string and one bit at a time.
namespace ecga::testing::plain {

[[nodiscard]] BitMatrix population(const Recipe& recipe, std::uint32_t length,
                                   const BitMatrix& copied = {});
[[nodiscard]] BitMatrix pick(const BitMatrix& strings, std::span<const std::uint32_t> indices);
[[nodiscard]] BitMatrix part(const BitMatrix& strings, std::uint32_t first, std::uint32_t count);
[[nodiscard]] std::uint64_t hash(const BitMatrix& strings);
[[nodiscard]] std::vector<Score> scores(const Problem& problem, const BitMatrix& strings);
[[nodiscard]] std::vector<std::uint32_t> winners(const Tournament& tournament,
                                                 std::span<const Score> scores);

[[nodiscard]] std::vector<PatternCount> table(const BitMatrix& rows,
                                              std::span<const std::uint32_t> bits);
[[nodiscard]] Cost entropy(const BitMatrix& rows, std::span<const std::uint32_t> bits,
                           const CostView& costs);
/// The variables that a mask picks from a cell's.
[[nodiscard]] std::vector<std::uint32_t> masked(std::span<const std::uint32_t> bits,
                                                std::uint32_t mask);
/// Sorted by their nodes.
[[nodiscard]] std::vector<Link> links(const BitMatrix& rows, const Cover& cover,
                                      const CostView& costs);
[[nodiscard]] std::vector<VaryingBit> varying_bits(const BitMatrix& rows);
[[nodiscard]] std::vector<Partner> partners(const BitMatrix& rows, std::span<const VaryingBit> bits,
                                            std::uint32_t count, const CostView& costs);

/// On failure, says how many bits differ and where the first is.
[[nodiscard]] ::testing::AssertionResult same(const BitMatrix& actual, const BitMatrix& expected);

}  // namespace ecga::testing::plain
