#pragma once

#include <string>
#include <vector>

namespace ecga::cli {

struct ConfigEntry {
  std::string name;   ///< As a flag spells it, without its dashes.
  std::string value;  ///< Empty if the line has none.
  std::string place;  ///< The file and line, for messages.
};

/// Reads lines of `name = value`, as docs/cli.md describes them. Throws InputError.
[[nodiscard]] std::vector<ConfigEntry> read_config(const std::string& path);

}  // namespace ecga::cli
