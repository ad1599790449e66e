#pragma once

#include <ecga/bit_matrix.hpp>
#include <filesystem>
#include <string>
#include <vector>

namespace ecga {

/// Rows of two-valued cells: a population, or any binary data.
struct BinaryTable {
  BitMatrix rows{};
  std::vector<std::string> names{};  ///< One for each column. Empty without a header.
};

/// Reads rows such as 0101, or cells separated by commas, semicolons, tabs or spaces, perhaps under
/// a title and a header. A column holds 0/1, -1/+1, n/y, no/yes, f/t or false/true. Throws an
/// InputError that names the file, the line and the cause.
[[nodiscard]] BinaryTable read_table(const std::filesystem::path& path);

}  // namespace ecga
