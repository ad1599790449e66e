// A list of edges or a matrix that is nothing but rows of numbers. Only its shape tells which.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <sstream>

#include "core/names.hpp"
#include "core/plural.hpp"
#include "io/table/reader.hpp"
#include "problems/files/listing.hpp"

namespace ecga::files {
namespace {

using table::Grid;

/// Between blanks, with a problem file's comments. networkx ends an edge in {} or {'weight': 2}.
Grid grid_of_words(Words words) {
  Grid grid;
  std::vector<double> row;
  Words ahead = words;
  for (std::size_t size = ahead.record().size; size > 0;
       words = ahead, size = ahead.record().size) {
    row.clear();
    for (std::size_t place = 0; place < size; ++place) {
      std::string_view word = words.word();
      if (place == 2 && size == 3 && word == "{}") {
        word = "1";
      } else if (place == 2 && size == 4 && word == "{'weight':") {
        word = words.word();
        word.remove_suffix(word.ends_with('}') ? 1 : 0);
        ++place;
      }
      static_cast<void>(read_decimal(words, word));
      row.push_back(parse_real(word).value_or(HUGE_VAL));
    }
    if (grid.lines.empty()) {
      grid.columns.resize(row.size());
    } else if (row.size() != grid.columns.size()) {
      words.fail(fmt::format("the row has {}, but the first has {}", counted(row.size(), "number"),
                             grid.columns.size()));
    }
    for (std::size_t column = 0; column < row.size(); ++column) {
      grid.columns[column].push_back(row[column]);
    }
    grid.lines.push_back(words.offset());
  }
  return grid;
}

bool is_index(double cell) { return cell >= 0 && cell < max_length && cell == std::floor(cell); }

bool names_weight(std::string_view name) {
  constexpr std::array names{"weight", "weights", "w", "value", "bias", "cost", "coupling"};
  return std::ranges::count(names, lower_case(name)) > 0;
}

bool names_end(std::string_view name) {
  constexpr std::array names{"target", "to", "j", "v"};
  return std::ranges::count(names, lower_case(name)) > 0;
}

bool names_start(std::string_view name) {
  constexpr std::array names{"source", "from", "i", "u"};
  return std::ranges::count(names, lower_case(name)) > 0;
}

bool names_id(std::string_view name) {
  constexpr std::array names{"id", "edge", "edge_id", "edge id", "edgeid"};
  return std::ranges::count(names, lower_case(name)) > 0;
}

/// Whether the first line, such as "cost from to", only looks like a comment.
bool starts_with_header(std::string_view text, std::size_t width) {
  std::istringstream line{std::string(take_line(text))};
  const std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
  return words.size() == width && words[0].starts_with('c') && words[0].size() > 1 &&
         (std::ranges::any_of(words, names_weight) || names_end(words.back()));
}

class GridReader {
 public:
  GridReader(Words words, FileFormat format)
      : file_(words.file()), is_graph_(format == FileFormat::maxcut) {
    Words ahead = words;
    const Record first = ahead.record();
    const Record second = ahead.record();
    if (first.size == 0) {
      file_.fail("it is empty, or has only comments");
    }
    std::string_view rest = file_.rest().substr(first.first[0].data() - file_.rest().data());
    // Above an index, a header has one cell less than the rows.
    is_table_ =
        !parse_real(first.first[0]) || starts_with_header(file_.rest(), first.size) ||
        take_line(rest).find_first_of(",;|\"") != std::string_view::npos ||
        (first.size > 1 && second.size == first.size + 1 && !second.first[2].starts_with('{'));
    if (!is_table_ && first.size == 1 && second.size > 0) {
      stated_size_ = words.count(words.word(), "the number of variables", 1, max_length);
    }
    grid_ = is_table_ ? table::read_grid(file_) : grid_of_words(words);
  }

  Listing read(Warnings& warnings) && {
    // A column that is named as the weight is that, wherever it stands.
    const auto named = std::ranges::find_if(grid_.names, names_weight) - grid_.names.begin();
    if (grid_.names.size() == 3 && named < 2 && (!grid_.has_index || rows() != 3)) {
      for (auto column = named; column < 2; ++column) {
        std::swap(grid_.columns[column], grid_.columns[column + 1]);
        std::swap(grid_.names[column], grid_.names[column + 1]);
      }
    }
    // NumPy and pandas number the columns.
    if (rows() == width() + 1 && !has_header() && is_numbering()) {
      ++first_row_;
    }
    if (is_matrix()) {
      return matrix();
    }
    if (grid_.gaps > 0 && !has_header() && rows() == width() + grid_.gaps) {
      fail(0, "a column is empty: fill it in if this is a matrix, or remove it if this is a list");
    }
    // Beside a weight and one more column, an id can only be a vertex's.
    if (const auto id = std::ranges::find_if(grid_.names, names_id);
        id != grid_.names.end() &&
        width() > (std::ranges::any_of(grid_.names, names_weight) ? 3 : 2)) {
      file_.fail(grid_.header_line,
                 fmt::format("the column {} is not an end of an edge or its weight: remove it, or "
                             "rename it if it is one",
                             quote(*id)));
    }
    if (grid_.names.size() == 3 && names_start(grid_.names[1]) && names_end(grid_.names[2])) {
      file_.fail(
          grid_.header_line,
          fmt::format("the column {} is not an end of an edge: name it 'weight', or remove it",
                      quote(grid_.names[0])));
    }
    if (width() != 2 && width() != 3) {
      fail(0,
           fmt::format("{} of {} are neither a square matrix nor a list of 'I J' or 'I J WEIGHT'",
                       counted(rows(), "row"), counted(width(), "number")));
    }
    if (width() == 2 && !is_graph_) {
      fail(0, "a list without weights can only be a graph: give --format maxcut");
    }
    first_row_ = 0;
    return list(warnings);
  }

 private:
  [[nodiscard]] bool has_header() const { return grid_.header_line != 0; }
  [[nodiscard]] std::size_t width() const { return grid_.columns.size(); }
  [[nodiscard]] std::size_t rows() const { return grid_.lines.size() - first_row_; }
  [[nodiscard]] double cell(std::size_t row, std::size_t column) const {
    return grid_.columns[column][first_row_ + row];
  }

  [[nodiscard]] std::string message(std::size_t row, std::string_view cause) const {
    const std::size_t place = grid_.lines[first_row_ + row];
    return is_table_ ? fmt::format("{}: {}", file_.place(place), cause)
                     : Words(file_).message(cause, file_.rest().substr(place, 1));
  }
  [[noreturn]] void fail(std::size_t row, std::string_view cause) const {
    throw InputError(message(row, cause));
  }

  [[nodiscard]] Decimal weight(std::size_t row, std::size_t column) const {
    if (std::abs(cell(row, column)) >= 0x1p53) {
      fail(row, "a weight of 2^53 or more needs a file with a header of sizes, to be exact");
    }
    return decimal_of(cell(row, column));
  }

  [[nodiscard]] bool is_numbering() const {
    for (std::size_t column = 0; column < width(); ++column) {
      if (cell(0, column) != static_cast<double>(column)) {
        return false;
      }
    }
    return width() > 1;
  }

  template <class Test>
  [[nodiscard]] bool all_cells(const Test& test) const {
    for (std::size_t row = 0; row < rows(); ++row) {
      for (std::size_t column = 0; column < width(); ++column) {
        if (!test(row, column)) {
          return false;
        }
      }
    }
    return true;
  }

  /// Two or three edges are as square as a matrix of two or three variables.
  [[nodiscard]] bool is_matrix() const {
    if (rows() != width() || (width() != 2 && width() != 3)) {
      return rows() == width();
    }
    if (!all_cells([&](std::size_t row, std::size_t column) {
          return column == 2 || is_index(cell(row, column));
        })) {
      return true;
    }
    if (has_header() && (names_weight(grid_.names.back()) || names_end(grid_.names.back()))) {
      return false;
    }
    if (stated_size_ == width() || (grid_.has_index && has_header()) ||
        (width() == 2 && !is_graph_)) {
      return true;
    }
    if (is_graph_) {
      return all_cells(
          [&](std::size_t a, std::size_t b) { return cell(a, b) == (a == b ? 0 : cell(b, a)); });
    }
    fail(0,
         "this may be a matrix or a list of 3 entries: put a line '3' above a matrix, or 'i j "
         "value' above a list");
  }

  [[nodiscard]] Listing matrix() const {
    if (stated_size_ != 0 && stated_size_ != width()) {
      fail(0, fmt::format("the matrix has {}, but the line above it says {}",
                          counted(rows(), "row"), stated_size_));
    }
    const auto is_triangle = [&](bool upper) {
      return all_cells([&](std::size_t a, std::size_t b) {
        return cell(a, b) == 0 || a == b || (a < b) == upper;
      });
    };
    const bool must_mirror = is_graph_ && !is_triangle(true) && !is_triangle(false);
    Listing listing{
        .length = static_cast<std::uint32_t>(width()), .has_weights = true, .is_matrix = true};
    for (std::uint32_t a = 0; a < listing.length; ++a) {
      for (std::uint32_t b = 0; b < listing.length; ++b) {
        if (must_mirror && cell(a, b) != cell(b, a)) {
          fail(a, fmt::format("a graph's matrix must be symmetric or a triangle, but column {0} "
                              "differs from column {1} of row {0}",
                              b + 1, a + 1));
        }
        if (cell(a, b) != 0 && (!must_mirror || a < b)) {
          listing.add(a, b, weight(a, b));
        }
      }
    }
    return listing;
  }

  /// It counts from 0 if it has a 0, and else from 1.
  Listing list(Warnings& warnings) {
    double highest = 0;
    double lowest = 1;
    for (std::size_t row = rows(); row-- > 0;) {
      // Without weights, the header 'N M' looks like an edge.
      if (row == 0 && width() == 2 && !has_header() && rows() > 1 && cell(0, 0) >= highest &&
          cell(0, 1) == static_cast<double>(rows() - 1) && is_index(cell(0, 0))) {
        if (cell(0, 1) <= highest) {
          warnings.push_back(message(0,
                                     "this is taken for the numbers of vertices and edges; if it "
                                     "is an edge, put a line 'source target' above it"));
        }
        stated_size_ = static_cast<std::uint32_t>(cell(0, 0));
        ++first_row_;
        break;
      }
      for (const double index : {cell(row, 0), cell(row, 1)}) {
        if (!is_index(index)) {
          fail(row, fmt::format("an index is {}, but must be a whole number from 0 to {}", index,
                                max_length - 1));
        }
        highest = std::max(highest, index);
        lowest = std::min(lowest, index);
      }
    }
    Listing listing{
        .length = std::max(stated_size_, static_cast<std::uint32_t>(highest + 1 - lowest)),
        .has_weights = width() == 3};
    for (std::size_t row = 0; row < rows(); ++row) {
      listing.add(static_cast<std::uint32_t>(cell(row, 0) - lowest),
                  static_cast<std::uint32_t>(cell(row, 1) - lowest),
                  width() == 3 ? weight(row, 2) : Decimal{.digits = 1});
    }
    return listing;
  }

  const TextFile& file_;
  bool is_graph_;
  bool is_table_ = false;  ///< Otherwise the grid's lines are places in the text.
  std::uint32_t stated_size_ = 0;
  Grid grid_;
  std::size_t first_row_ = 0;
};

}  // namespace

Listing read_grid(const Words& words, FileFormat format, Warnings& warnings) {
  return GridReader(words, format).read(warnings);
}

}  // namespace ecga::files
