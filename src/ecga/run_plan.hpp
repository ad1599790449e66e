#pragma once

#include <cstdint>
#include <ecga/run.hpp>

#include "kernels/backend.hpp"

namespace ecga {

/// The run's first population. Throws InputError for options that make no run.
[[nodiscard]] std::uint32_t first_population(std::uint32_t length, const RunOptions& options);

[[nodiscard]] Workload workload_of(std::uint32_t length, std::uint32_t population,
                                   const RunOptions& options);

}  // namespace ecga
