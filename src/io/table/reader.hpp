#pragma once

#include <cstddef>
#include <cstdint>
#include <ecga/table.hpp>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/layout.hpp"

namespace ecga {

/// How the user gives options, so that an error advises only what its reader can do.
enum class OptionStyle : std::uint8_t { flags, keywords, none };

/// As the public ones.
[[nodiscard]] BinaryTable read_table(const std::filesystem::path& path, const TableOptions& options,
                                     OptionStyle style);
/// `as_0_1` is CellType's, and also takes a row of totals for data.
[[nodiscard]] NumberTable read_numbers(const std::filesystem::path& path,
                                       const NumberOptions& options, OptionStyle style,
                                       bool as_0_1 = false);

namespace table {

/// A table's text. `warn` may be empty.
[[nodiscard]] TextFile open_table(const std::filesystem::path& path, const Warn& warn);

/// A matrix, or a list of a matrix's entries.
struct Grid {
  std::vector<std::vector<double>> columns;
  std::vector<std::size_t> lines;  ///< Of each row.
  std::size_t header_line = 0;     ///< 0 without a header.
  bool has_index = false;
  std::vector<std::string> names;
  std::size_t gaps = 0;  ///< Empty columns that were left out from between the others.
};

/// As read_numbers(), but a first row such as 0,1,2 is data, and no row is a total.
[[nodiscard]] Grid read_grid(const TextFile& file);

/// What the user asks of a table.
struct Request {
  std::string_view target{};  ///< The name of a column that must be read.
  std::span<const std::string> ignored{};
  OptionStyle style = OptionStyle::flags;
  const BinaryTable* like = nullptr;  ///< As in TableOptions.
};

/// The rows of a table, each checked to have the table's columns. Its caller types their cells.
class Reader {
 public:
  /// Throws InputError, as next() does.
  Reader(const TextFile& file, const CellType& type, const Request& request);

  [[nodiscard]] const TextFile& file() const { return file_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::string& name(std::size_t place) const {
    return layout_.columns[place].name;
  }

  /// Of the columns to read: all but the blank ones, the index and the ignored. At least one.
  [[nodiscard]] const std::vector<std::size_t>& places() const { return places_; }

  /// From the first row on, and so at least as many as the rows.
  [[nodiscard]] std::size_t count_lines() const;

  /// Moves to the next row. False at the end.
  bool next();
  [[nodiscard]] const Record& row() const { return row_; }
  [[nodiscard]] std::size_t row_number() const { return row_number_; }  ///< From 1.

  /// Throws an InputError about a column on a line.
  [[noreturn]] void fail(std::size_t line, std::size_t place, std::string_view cause) const;

  /// The same, for this row's cell that is no value, with the ways out.
  [[noreturn]] void fail_cell(std::size_t place, std::string_view cause) const;

  /// The same, for a row that has `count` columns and not `wanted`.
  [[noreturn]] void fail_ragged(std::size_t count, std::size_t wanted) const;

 private:
  void check_given_names() const;
  void choose_columns();
  [[nodiscard]] std::string option_to_ignore(std::size_t place) const;

  const TextFile& file_;
  const CellType& type_;
  Request request_;
  Layout layout_;
  std::vector<std::size_t> places_;
  std::vector<std::size_t> blank_places_;  ///< Of the columns that must stay empty.
  Records rest_;
  Record row_;
  std::size_t row_number_ = 0;
};

}  // namespace table
}  // namespace ecga
