#pragma once

#include "cli/command.hpp"
#include "de/options.hpp"

namespace ecga::cli {

/// --problem, --dimension and --fitness. make_problem() takes the choice.
[[nodiscard]] OptionGroup real_problem_flags();
[[nodiscard]] RealProblemChoice read_real_problem_choice(const Arguments& arguments);

/// All but --runs, which means something else in a sweep. The commas of --bounds do not make a list
/// for Arguments::grid().
[[nodiscard]] OptionGroup de_flags();
/// With the stop rules and the seed.
[[nodiscard]] DeOptions read_de_options(const Arguments& arguments);

}  // namespace ecga::cli
