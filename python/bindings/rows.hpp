#pragma once

#include <cstdint>
#include <ecga/bit_matrix.hpp>

// Between bit-sliced strings and NumPy's layout: a row for each string, a byte of 0 or 1 for each
// bit.
namespace ecga::python {

void unpack(BitView strings, std::uint8_t* rows);

[[nodiscard]] BitMatrix pack(const std::uint8_t* rows, std::uint32_t count, std::uint32_t length);

}  // namespace ecga::python
