#pragma once

#include <fmt/core.h>

#include <ecga/error.hpp>
#include <string_view>

namespace ecga {

/// Throws InputError for a value outside the bounds, NaN too. `why` follows the upper bound.
template <class Number>
void require_within(std::string_view what, Number value, Number least, Number most,
                    std::string_view why = {}) {
  if (!(value >= least) || value > most) {
    throw InputError(fmt::format("{} must be {} to {}{}, not {}", what, least, most, why, value));
  }
}

}  // namespace ecga
