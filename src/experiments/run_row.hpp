#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "experiments/csv.hpp"
#include "experiments/setting.hpp"

namespace ecga {

/// The columns that every table of a study starts with.
[[nodiscard]] Json setting_fields(const Setting& setting);

/// One row of runs.csv.
class RunRow {
 public:
  /// The names of the columns.
  [[nodiscard]] static const Cells& header();

  /// A run that has not been made yet.
  RunRow(const Setting& setting, std::uint32_t run);

  /// From cells in the order of header(), spelled as we or a spreadsheet would. Throws InputError
  /// for a cell that has lost its value.
  explicit RunRow(Cells cells);

  /// Sets the columns that `fields` names.
  void update(const Json& fields);

  [[nodiscard]] const Cells& cells() const { return cells_; }
  [[nodiscard]] const std::string& text(std::string_view column) const;
  /// 0 for an empty cell.
  [[nodiscard]] double number(std::string_view column) const;
  [[nodiscard]] bool ok() const { return text("status") == "ok"; }

  /// Equal for rows of one setting and run number. It sorts by setting, and then by run.
  [[nodiscard]] std::string key() const;

 private:
  Cells cells_;
};

}  // namespace ecga
