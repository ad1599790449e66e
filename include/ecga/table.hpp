#pragma once

#include <cstdint>
#include <ecga/bit_matrix.hpp>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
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

/// Named columns of finite numbers, all of one length.
struct NumberTable {
  std::vector<std::string> names{};  ///< One for each column.
  std::vector<std::vector<double>> columns{};
};

enum class DecimalMark : std::uint8_t { point, comma };

/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] DecimalMark parse_decimal_mark(std::string_view name);

struct NumberOptions {
  /// If it is given, a line with this name above numbers is the header, even where its other names
  /// are numbers.
  std::string target_column{};
  std::vector<std::string> ignore_columns{};  ///< They are left out, and may hold anything.
  /// Decides what 1.234 and 1,234 are, in a column whose other cells do not.
  std::optional<DecimalMark> decimal{};
};

/// Reads a table of numbers as a spreadsheet saves it. Without a header the columns are x0, x1 and
/// so on. Throws an InputError that names the file, the line, the column and the cause.
[[nodiscard]] NumberTable read_numbers(const std::filesystem::path& path,
                                       const NumberOptions& options = {});

}  // namespace ecga
