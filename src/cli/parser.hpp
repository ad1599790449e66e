#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace ecga::cli {

/// Reads the words after the command's name, and the file that --config names there. Throws
/// InputError.
[[nodiscard]] Arguments parse_arguments(const Command& command,
                                        const std::vector<std::string>& words);

[[nodiscard]] std::string command_help(const Command& command);

}  // namespace ecga::cli
