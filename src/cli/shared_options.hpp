#pragma once

#include <cstdint>
#include <ecga/run.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

// The options that several commands take, each group beside its reader. A reader gives an option
// its default when the command does not take it. For comma lists, call the reader on each point of
// Arguments::grid().
namespace ecga::cli {

/// The parser adds these to every command.
[[nodiscard]] OptionGroup common_flags();
[[nodiscard]] EngineOptions read_engine_options(const Arguments& arguments);
[[nodiscard]] std::optional<std::uint64_t> read_seed(const Arguments& arguments);

[[nodiscard]] OptionGroup search_flags();
[[nodiscard]] ModelOptions read_model_options(const Arguments& arguments);

[[nodiscard]] OptionGroup stop_flags();
/// With interrupt_flag() as the interrupt.
[[nodiscard]] StopRules read_stop_rules(const Arguments& arguments);

/// Population, tournament, crossover and the search_flags().
[[nodiscard]] OptionGroup run_flags();
/// With the stop rules and the seed.
[[nodiscard]] RunOptions read_run_options(const Arguments& arguments);

[[nodiscard]] OptionGroup without(OptionGroup group, const std::vector<std::string_view>& names);

}  // namespace ecga::cli
