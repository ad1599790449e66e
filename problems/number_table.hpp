#pragma once

#include <ecga/table.hpp>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace ecga {

/// What a table is wanted for, so that an error advises only what its reader can do.
struct NumberUse {
  std::string_view target{};  ///< The column to predict, if it is known.
  bool by_keywords = false;   ///< Whether options are Python's keywords, or else flags.
};

/// As the public read_numbers(). A line that has the target's name above numbers is a header, even
/// if other names in it are numbers.
[[nodiscard]] NumberTable read_numbers(const std::filesystem::path& path,
                                       const std::vector<std::string>& ignored,
                                       const NumberUse& use);

}  // namespace ecga
