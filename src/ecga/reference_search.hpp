#pragma once

#include <cstdint>
#include <ecga/bit_matrix.hpp>
#include <ecga/groups.hpp>

#include "core/stop_signal.hpp"
#include "kernels/cost.hpp"

// The searches as their definitions read: scalar, counting row by row, with each pair's gain
// remembered until one of its groups merges. They share no counting code with the fast paths,
// which are tested against them. Each throws Stopped when `stop` is raised.
namespace ecga::reference {

[[nodiscard]] Groups exact(const BitMatrix& winners, const CostView& costs,
                           const StopSignal& stop = {});

[[nodiscard]] Groups gm(const BitMatrix& winners, const CostView& costs,
                        const StopSignal& stop = {});

[[nodiscard]] Groups screened(const BitMatrix& winners, const CostView& costs,
                              std::uint32_t partners, const StopSignal& stop = {});

}  // namespace ecga::reference
