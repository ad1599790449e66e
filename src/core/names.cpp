#include "core/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ecga/error.hpp>
#include <numeric>
#include <utility>
#include <vector>

namespace ecga {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

/// Half of the letters stay, or all are only out of order. So pow is no slip for cos.
bool is_slip(std::string_view name, std::string_view choice, std::size_t distance) {
  return 2 * distance <= std::max(name.size(), choice.size()) ||
         std::ranges::is_permutation(name, choice);
}

}  // namespace

std::string_view nearest_name(std::string_view name, std::span<const std::string_view> choices) {
  std::string_view nearest;
  std::size_t least = std::max<std::size_t>(2, name.size() / 3) + 1;
  for (const std::string_view choice : choices) {
    const bool abbreviates = name.size() >= 3 && choice.starts_with(name);
    const std::size_t distance = abbreviates ? 1 : edit_distance(name, choice);
    if (distance < least && distance < choice.size() && is_slip(name, choice, distance)) {
      least = distance;
      nearest = choice;
    }
  }
  return nearest;
}

std::size_t index_of_name(std::string_view what, std::string_view name,
                          std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, name);
  if (found != choices.end()) {
    return static_cast<std::size_t>(found - choices.begin());
  }
  const std::string_view nearest = nearest_name(name, choices);
  throw InputError(fmt::format("unknown {} {}{}; the choices are {}", what, quote(name),
                               nearest.empty() ? "" : fmt::format(" (did you mean '{}'?)", nearest),
                               fmt::join(choices, ", ")));
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 200;
  std::string quoted = "'";
  for (const char letter : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(letter);
    quoted += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return quoted + (text.size() > longest ? "...'" : "'");
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  while (amount >= 1024 && unit + 1 < units.size()) {
    amount /= 1024;
    ++unit;
  }
  return fmt::format("{:.1f} {}", amount, units.at(unit));
}

}  // namespace ecga
