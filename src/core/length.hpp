#pragma once

#include <cstdint>
#include <string_view>

namespace ecga {

/// Throws InputError unless a problem may have this many variables, which it calls `what`.
void check_length(std::uint32_t length, std::string_view what = "the length");

}  // namespace ecga
