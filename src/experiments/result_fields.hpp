#pragma once

#include <ecga/run.hpp>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

namespace ecga {

using Json = nlohmann::ordered_json;

/// The version of every JSON object that ecga writes.
inline constexpr int json_schema = 1;

/// `Result` waits for the caller's complete Json.
template <typename Value, typename Result = Json>
[[nodiscard]] Result or_null(const std::optional<Value>& value) {
  return value ? Result(*value) : Result();
}

/// One line, without its newline. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_line(const Json& json);

/// `backend`, `device`, `kernel` and `threads`.
[[nodiscard]] Json engine_fields(const Engine& engine);

/// A finished run, for `--json` and as the columns of a sweep. Every run has the same fields in the
/// same order, null where unknown, and only `groups` is not a plain value. Call it before the
/// engine's next run.
[[nodiscard]] Json result_fields(const Engine& engine, const Problem& problem,
                                 const RunOptions& options, const RunResult& result);

/// One line of a run's log. `blocks` are the problem's true groups.
[[nodiscard]] Json progress_fields(const Progress& progress, const Groups& blocks);

}  // namespace ecga
