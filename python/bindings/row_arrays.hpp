#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <ecga/error.hpp>
#include <ecga/run.hpp>
#include <string>

#include "python/bindings/convert.hpp"
#include "python/bindings/rows.hpp"

namespace ecga::python {

template <class T>
using Matrix = nb::ndarray<const T, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Rows = Matrix<std::uint8_t>;

inline void check_shape(std::size_t rows, std::size_t columns) {
  if (rows > max_population || columns > max_length) {
    throw InputError("an array may have up to " + std::to_string(max_population) + " rows and " +
                     std::to_string(max_length) + " columns");
  }
}

inline BitMatrix pack(const Rows& rows, const Variables& variables,
                      ThreadPool pool = ThreadPool()) {
  check_shape(rows.shape(0), rows.shape(1));
  return pack(rows.data(), static_cast<std::uint32_t>(rows.shape(0)), variables, pool);
}

/// The rows, end to end.
inline nb::bytearray cells_of(const BitMatrix& strings, const Variables& variables) {
  nb::bytearray cells;
  cells.resize(std::size_t{strings.count()} * variables.size());
  unpack(strings.view(), variables, static_cast<std::uint8_t*>(cells.data()));
  return cells;
}

}  // namespace ecga::python
