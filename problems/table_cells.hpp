#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// One line of a binary table: its cells, and what they spell.
namespace ecga::table {

using Cells = std::vector<std::string_view>;

struct Dialect {
  char separator = ',';  ///< A space stands for any run of spaces and tabs.
  bool packed = false;   ///< A row is one word such as 0101, with a cell in each letter.
};

/// Trimmed, and without the double quotes around them.
void split(std::string_view line, const Dialect& dialect, Cells& cells);

/// A cell of split() with its doubled quotes made single.
[[nodiscard]] std::string unescape(std::string_view cell);

/// A way to write a bit. Those of one family may share a column.
struct Spelling {
  enum class Family : std::uint8_t { number, word };

  Family family = Family::number;
  std::int8_t value = 0;  ///< -1, 0 or 1. The bit is 1 for 1 alone.

  bool operator==(const Spelling&) const = default;
};

[[nodiscard]] std::optional<Spelling> spelling_of(std::string_view cell);

/// How many cells are not empty, and how many of those spell a bit.
struct Census {
  std::size_t filled = 0;
  std::size_t bits = 0;

  [[nodiscard]] bool all_bits() const { return filled > 0 && bits == filled; }
  [[nodiscard]] bool mostly_bits() const { return 2 * bits > filled; }
};

[[nodiscard]] Census take_census(const Cells& cells);

/// The dialect in which `line` looks most like a row of bits.
[[nodiscard]] Dialect likeliest_dialect(std::string_view line);

}  // namespace ecga::table
