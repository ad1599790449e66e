#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ecga {

/// The choice that `name` most likely misspells. Empty when none is close.
[[nodiscard]] std::string_view nearest_name(std::string_view name,
                                            std::span<const std::string_view> choices);

/// The place of `name` among `choices`. Otherwise throws an InputError that calls it an unknown
/// `what`, and gives the choices and the nearest.
[[nodiscard]] std::size_t index_of_name(std::string_view what, std::string_view name,
                                        std::span<const std::string_view> choices);

/// A user's text in quotes, fit for a one-line message: shortened, with control characters escaped.
[[nodiscard]] std::string quote(std::string_view text);

/// Such as "1.5 GiB".
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);

}  // namespace ecga
