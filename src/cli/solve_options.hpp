#pragma once

#include <ecga/solve.hpp>

#include "cli/arguments.hpp"
#include "cli/command.hpp"

namespace ecga::cli {

[[nodiscard]] OptionGroup solve_flags();
/// With the stop rules and the seed.
[[nodiscard]] SolveOptions read_solve_options(const Arguments& arguments);

}  // namespace ecga::cli
