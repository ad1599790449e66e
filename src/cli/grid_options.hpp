#pragma once

#include <vector>

#include "cli/command.hpp"
#include "experiments/setting.hpp"

// From comma lists to the settings of a study.
namespace ecga::cli {

/// The choice of optimisers, their problems' flags and their own, each flag once.
[[nodiscard]] std::vector<OptionGroup> grid_flags();

/// Every combination of the lists. Throws InputError for a flag that none of the chosen optimisers
/// takes.
[[nodiscard]] std::vector<Setting> read_settings(const Arguments& arguments);

}  // namespace ecga::cli
