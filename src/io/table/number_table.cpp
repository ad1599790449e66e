#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "core/names.hpp"
#include "io/foreign_formats.hpp"
#include "io/table/number_cells.hpp"
#include "io/table/reader.hpp"
#include "io/table/totals.hpp"

// Types a table's cells as numbers.
namespace ecga {
namespace table {
namespace {

CellType number_type() {
  return {.plural = "numbers",
          .is_value = is_number,
          .likeness =
              [](std::string_view cell, std::string_view) {
                if (is_number(cell)) {
                  return Likeness::value;
                }
                return resembles_number(cell) ? Likeness::damaged : Likeness::none;
              },
          .max_columns = 65'535};
}

/// 2 GiB of doubles.
constexpr std::size_t max_numbers = std::size_t{1} << 28U;

/// The cells of a column, such as 1,234, in which one mark may part decimals or thousands.
struct Doubts {
  Witness first;
  std::vector<std::pair<std::size_t, double>> otherwise;  ///< By row.
};

struct NumberColumn {
  std::size_t place = 0;
  char mark = 0;  ///< The decimal mark, once a cell has proved it.
  Witness marked;
  std::map<char, Doubts> doubts;  ///< By mark.
  std::string_view unit;
  Witness measured;  ///< The cell that gave the unit.
};

/// Whether it changes what a bare number would mean, as a currency does not.
bool is_scale(std::string_view unit) { return unit == percent_unit || unit == truth_unit; }

/// Two ways to read a table without a header, which nothing in it tells apart.
void refuse_doubtful_start(const TextFile& file, const Layout& layout) {
  const std::vector<Record> rows = layout.rows.sample();
  if (layout.title && layout.title->cells.size() == 1 && rows[0].gap == 0 &&
      std::ranges::all_of(rows, [](const Record& row) { return is_number(trim(row.text)); })) {
    file.fail(layout.title->line,
              "this may be the name of one column, or a title above several: name each column, or "
              "put a line 'sep=;' first if there is one");
  }
  // 0,1 is a likely row, unless every row under it is written with decimals.
  const auto starts_whole = [start = rows[0].cells[0].empty() ? 1 : 0](const Record& row) {
    return std::ranges::any_of(row.cells | std::views::drop(start) | std::views::take(2),
                               [](std::string_view cell) {
                                 const std::optional<Number> number = parse_number(cell);
                                 return number && number->mark == 0;
                               });
  };
  const std::size_t count = count_numbering(rows[0].cells, number_type());
  if (rows.size() > 1 &&
      (count > 2 || (count == 2 && std::none_of(rows.begin() + 1, rows.end(), starts_whole)))) {
    file.fail(rows[0].line,
              "this may be a row, or the numbers of the columns: replace it with their names, or "
              "put their names above it");
  }
}

class NumberReader {
 public:
  NumberReader(const TextFile& file, const NumberOptions& options, OptionStyle style,
               const CellType& type)
      : reader_(
            file, type,
            {.target = options.target_column, .ignored = options.ignore_columns, .style = style}),
        decimal_(options.decimal),
        style_(style),
        takes_totals_(type.as_0_1) {}

  NumberTable read() && {
    if (reader_.layout().header_line == 0) {
      refuse_doubtful_start(reader_.file(), reader_.layout());
    }
    const LastRows last_rows = read_rows([](const Record&) {});
    if (!takes_totals_) {
      refuse_totals(reader_, table_.columns, last_rows);
    }
    return std::move(table_);
  }

  Grid read_grid() && {
    const Layout& layout = reader_.layout();
    Grid grid;
    read_rows([&](const Record& row) { grid.lines.push_back(row.line); });
    grid.columns = std::move(table_.columns);
    grid.header_line = layout.header_line;
    grid.has_index = layout.columns[0].content == Content::index;
    grid.names = std::move(table_.names);
    const auto is_blank = [](const Heading& column) { return column.content == Content::nothing; };
    grid.gaps = static_cast<std::size_t>(std::count_if(
        std::ranges::find_if_not(layout.columns, is_blank), layout.columns.end(), is_blank));
    return grid;
  }

 private:
  template <class Visit>
  LastRows read_rows(const Visit& visit) {
    add_columns();
    LastRows last_rows;
    while (reader_.next()) {
      const Record& row = reader_.row();
      if (reader_.layout().columns.size() == 1 && row.gap > 0 && reader_.row_number() > 1) {
        reader_.fail(row.line - 1, 0, "the cell is empty: fill it in, or remove the line");
      }
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        table_.columns[j].push_back(read_cell(columns_[j]));
      }
      last_rows.at((reader_.row_number() - 1) % last_rows.size()) = {row.text, row.line};
      visit(row);
    }
    settle_doubts();
    return last_rows;
  }

  void add_columns() {
    const TextFile& file = reader_.file();
    const std::size_t lines = reader_.count_lines();
    const std::size_t count = reader_.places().size();
    if (lines * count > max_numbers) {
      file.fail(fmt::format("{} lines of {} columns are past the limit of {} numbers", lines, count,
                            max_numbers));
    }
    for (const std::size_t place : reader_.places()) {
      if (!is_utf8(reader_.name(place))) {
        file.fail("it is not in UTF-8, UTF-16 or Windows-1252: save it as UTF-8");
      }
      columns_.emplace_back().place = place;
      table_.names.push_back(reader_.name(place));
      // A number and its separator take two letters, so a ragged file cannot ask for much memory.
      table_.columns.emplace_back().reserve(std::min(lines, (file.rest().size() / count / 2) + 1));
    }
  }

  double read_cell(NumberColumn& column) const {
    const Witness here{.text = reader_.row().cells[column.place], .line = reader_.row().line};
    const std::optional<Number> number = parse_number(here.text);
    if (!number) {
      reader_.fail_cell(column.place, fmt::format("{} is not a {}number", quote(here.text),
                                                  is_missing(here.text) ? "finite " : ""));
    }
    if (number->mark != 0 && number->mark != column.mark) {
      if (number->otherwise) {
        Doubts& doubts = column.doubts[number->mark];
        doubts.first = doubts.otherwise.empty() ? here : doubts.first;
        doubts.otherwise.emplace_back(reader_.row_number() - 1, *number->otherwise);
      } else if (column.mark == 0) {
        column.mark = number->mark;
        column.marked = here;
      } else {
        fail_mixed(column.place, column.marked, "one decimal mark");
      }
    }
    // Zero is the same in any unit.
    if (number->value != 0 && (column.measured.line == 0 || number->unit != column.unit)) {
      if (column.measured.line != 0 && (is_scale(column.unit) || is_scale(number->unit) ||
                                        (!column.unit.empty() && !number->unit.empty()))) {
        fail_mixed(column.place, column.measured, "one unit");
      }
      if (column.unit.empty()) {
        column.unit = number->unit;
        column.measured = here;
      }
    }
    return number->value;
  }

  /// The decimal mark is the column's, or else the user's, the table's or that of the separator.
  void settle_doubts() {
    std::set<char> marks;
    for (const NumberColumn& column : columns_) {
      marks.insert(column.mark);
    }
    marks.erase('\0');
    if (decimal_) {
      marks = {*decimal_ == DecimalMark::point ? '.' : ','};
    }
    const char separator = reader_.layout().rows.separator();
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const NumberColumn& column = columns_[j];
      const char proved = column.mark == 0 && marks.size() == 1 ? *marks.begin() : column.mark;
      for (const auto& [mark, doubts] : column.doubts) {
        const bool is_usual = mark == ',' ? separator == ';' : separator == ',' || separator == ' ';
        if (proved == 0 && (!is_usual || !marks.empty())) {
          fail_doubt(column.place, mark, doubts.first);
        }
        if (proved != 0 && proved != mark) {
          for (const auto& [row, value] : doubts.otherwise) {
            table_.columns[j][row] = value;
          }
        }
      }
    }
  }

  [[noreturn]] void fail_mixed(std::size_t place, const Witness& other,
                               std::string_view lack) const {
    reader_.fail(
        reader_.row().line, place,
        fmt::format("{} does not go with the {} on line {}: give the column {}",
                    quote(reader_.row().cells[place]), quote(other.text), other.line, lack));
  }

  [[noreturn]] void fail_doubt(std::size_t place, char mark, const Witness& doubt) const {
    if (style_ == OptionStyle::none) {
      reader_.fail(
          doubt.line, place,
          fmt::format(
              "the mark in {} may part decimals or thousands: write it like 1234.5, between commas",
              quote(doubt.text)));
    }
    const std::string_view own = mark == '.' ? "point" : "comma";
    const auto option = [&](std::string_view name) {
      return style_ == OptionStyle::keywords ? fmt::format("decimal='{}'", name)
                                             : fmt::format("--decimal {}", name);
    };
    reader_.fail(
        doubt.line, place,
        fmt::format("the {} in {} may mark decimals or thousands: give {} for decimals, or {}", own,
                    quote(doubt.text), option(own), option(mark == '.' ? "comma" : "point")));
  }

  Reader reader_;
  std::optional<DecimalMark> decimal_;
  OptionStyle style_;
  bool takes_totals_;
  std::vector<NumberColumn> columns_;
  NumberTable table_;
};

}  // namespace

Grid read_grid(const TextFile& file) {
  const CellType type = number_type();
  return NumberReader(file, {}, OptionStyle::none, type).read_grid();
}

}  // namespace table

DecimalMark parse_decimal_mark(std::string_view name) {
  constexpr std::array<std::string_view, 2> names{"point", "comma"};
  return static_cast<DecimalMark>(index_of_name("decimal mark", name, names));
}

NumberTable read_numbers(const std::filesystem::path& path, const NumberOptions& options,
                         OptionStyle style, bool as_0_1) {
  const TextFile file = table::open_table(path, options.warn);
  table::CellType type = table::number_type();
  type.as_0_1 = as_0_1;
  return read_or_name_format(
      file, [&] { return table::NumberReader(file, options, style, type).read(); });
}

NumberTable read_numbers(const std::filesystem::path& path, const NumberOptions& options) {
  return read_numbers(path, options, OptionStyle::flags);
}

}  // namespace ecga
