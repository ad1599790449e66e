#pragma once

#include <ecga/ga.hpp>

#include "cli/command.hpp"

namespace ecga::cli {

/// The population and the operators of the simple GA.
[[nodiscard]] OptionGroup ga_flags();
/// With the stop rules and the seed.
[[nodiscard]] GaOptions read_ga_options(const Arguments& arguments);

}  // namespace ecga::cli
