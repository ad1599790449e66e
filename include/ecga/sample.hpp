#pragma once

#include <cstdint>
#include <ecga/bit_matrix.hpp>
#include <ecga/model.hpp>

namespace ecga {

/// The most cells, rows times columns, that one call draws.
inline constexpr std::uint64_t max_sample_cells = 1'000'000'000;

/// Draws `count` new rows from a model of `rows`: each group takes its bits from a random row of
/// its own. A longer sample starts with the shorter one of the same seed. Throws InputError unless
/// the groups hold each column once.
[[nodiscard]] BitMatrix sample_model(const Model& model, const BitMatrix& rows, std::uint32_t count,
                                     std::uint64_t seed);

}  // namespace ecga
