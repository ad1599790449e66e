#pragma once

#include <cstddef>
#include <string>

#include "experiments/bisect.hpp"
#include "experiments/compare.hpp"

// A comparison in tables, for people.
namespace ecga::cli {

/// The first run by generation, and then all runs by search. `blocks` counts the true groups.
[[nodiscard]] std::string comparison_text(const Comparison& comparison, std::size_t blocks);

[[nodiscard]] std::string whole_runs_text(const BisectOptions& options, const BisectResult& result);

}  // namespace ecga::cli
