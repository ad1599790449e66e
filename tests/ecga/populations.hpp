#pragma once

#include <cstdint>
#include <ecga/bit_matrix.hpp>
#include <ecga/groups.hpp>
#include <map>
#include <string>

namespace ecga::testing {

enum class Kind : std::uint8_t {
  random,
  linked,            ///< Noisy copies within hidden groups.
  selected,          ///< Linked, with few distinct rows in many copies.
  nearly_converged,  ///< One string, with a few bits flipped.
  repeated_columns,  ///< Constant, duplicated and complemented columns, so gains tie.
  parity,            ///< Links that no pair of bits shows, beside weak ones that lead to them.
  wide,              ///< Groups with more patterns than a cell may have, given enough rows.
};
inline constexpr int kind_count = 7;

/// The same rows for the same arguments, on any machine.
[[nodiscard]] BitMatrix make_rows(Kind kind, std::uint32_t count, std::uint32_t length,
                                  std::uint32_t seed);

/// How often each pattern of the group occurs in the rows.
[[nodiscard]] std::map<std::string, int> patterns(const BitMatrix& rows, const Group& group);

}  // namespace ecga::testing
