#include "cli/config_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/names.hpp"
#include "core/options.hpp"
#include "io/text.hpp"

// Boost's config reader gives no line numbers, and cuts a quoted file name at its '#'.
namespace ecga::cli {
namespace {

/// Also that of every file that names none.
constexpr std::uint64_t config_schema = 1;

/// Lines that are pasted from a web page have it for a blank.
constexpr std::string_view no_break_space = "\u00a0";

/// As trim(), but also without no-break spaces.
std::string_view strip(std::string_view text) {
  text = trim(text);
  while (text.starts_with(no_break_space)) {
    text = trim(text.substr(no_break_space.size()));
  }
  while (text.ends_with(no_break_space)) {
    text = trim(text.substr(0, text.size() - no_break_space.size()));
  }
  return text;
}

/// From what follows the name.
std::string_view value_of(std::string_view rest, const TextFile& file) {
  rest = strip(rest);
  if (rest.starts_with('=') || rest.starts_with(':')) {
    rest = strip(rest.substr(1));
  }
  if (!rest.starts_with('"') && !rest.starts_with('\'')) {
    const std::size_t comment = std::min({rest.find(" #"), rest.find("\t#"), rest.find("\u00a0#")});
    return rest.starts_with('#') ? "" : strip(rest.substr(0, comment));
  }
  const std::size_t close = rest.find(rest.front(), 1);
  if (close == std::string_view::npos) {
    file.fail(file.line_number(), "a quote is not closed");
  }
  const std::string_view after = strip(rest.substr(close + 1));
  if (!after.empty() && !after.starts_with('#')) {
    file.fail(file.line_number(), fmt::format("{} follows the closing quote", quote(after)));
  }
  return rest.substr(1, close - 1);
}

}  // namespace

std::vector<ConfigEntry> read_config(const std::string& path) {
  TextFile file(path);
  std::vector<ConfigEntry> entries;
  while (const std::optional<std::string_view> whole = file.next_line()) {
    const std::string_view line = strip(*whole);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) {
      continue;
    }
    const std::string_view word =
        line.substr(0, std::min(line.find_first_of(" \t=:"), line.find(no_break_space)));
    if (word.empty() || word.starts_with('[') || word.starts_with('{')) {
      file.fail(file.line_number(), fmt::format("expected 'name = value', not {}", quote(line)));
    }
    ConfigEntry entry{.name = flag_name(lower_case(word.starts_with("--") ? word.substr(2) : word)),
                      .value = std::string(value_of(line.substr(word.size()), file)),
                      .place = file.place(file.line_number())};
    if (entry.name != "schema") {
      entries.push_back(std::move(entry));
    } else if (parse_count(entry.value) != config_schema) {
      file.fail(file.line_number(), fmt::format("its schema is {}, but this version reads {}",
                                                quote(entry.value), config_schema));
    }
  }
  return entries;
}

}  // namespace ecga::cli
