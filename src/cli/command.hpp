#pragma once

#include <string_view>
#include <vector>

#include "cli/arguments.hpp"

namespace ecga::cli {

/// A row of the option table: it serves the command line, the config file and the help.
struct Option {
  std::string_view name;   ///< Without its dashes.
  std::string_view value;  ///< What the help calls its value. Empty for a switch.
  std::string_view help;
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

struct Command {
  std::string_view name;
  std::string_view summary;    ///< One short line.
  std::string_view details{};  ///< Further lines for its own help.
  std::string_view operand{};  ///< Such as "FILE", when it needs one word that is not a flag.
  std::vector<std::string_view> examples;
  std::vector<OptionGroup> options{};  ///< Beside those that every command takes.
  /// Throws InputError for exit status 2, and anything else for 1.
  void (*run)(const Arguments& arguments) = nullptr;
};

}  // namespace ecga::cli
