#pragma once

#include <cstdint>
#include <ecga/bit_matrix.hpp>
#include <ecga/variables.hpp>

#include "device/thread_pool.hpp"

// Between bit-sliced strings and NumPy's layout: a row for each string, a byte for each variable.
namespace ecga::python {

void unpack(BitView strings, const Variables& variables, std::uint8_t* rows);

/// Every value exists.
[[nodiscard]] BitMatrix pack(const std::uint8_t* rows, std::uint32_t count,
                             const Variables& variables, ThreadPool pool);

}  // namespace ecga::python
