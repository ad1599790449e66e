#pragma once

#include <string>

#include "gp/code.hpp"
#include "gp/packed.hpp"

namespace ecga::genetic {

inline constexpr const char* ptx_kernel_name = "run_programs";
inline constexpr unsigned ptx_block_threads = 128;

/// A module with one kernel, which has each program as straight code:
///
///     run_programs(const Strip* strips, Sums* sums, uint32_t first, uint32_t count)
///
/// Warp w runs program first + w % count on chunk w / count, and writes sums[w].
[[nodiscard]] std::string write_ptx(const Batch& batch, const Packed& cases);

}  // namespace ecga::genetic
