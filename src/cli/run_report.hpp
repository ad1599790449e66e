#pragma once

#include <ecga/run.hpp>
#include <string>

#include "cli/progress_line.hpp"

// A run in words, for people.
namespace ecga::cli {

/// Keeps `line` up to date, and notes each restart. `blocks` are the problem's true groups. Both
/// must outlive the observer.
[[nodiscard]] Observer progress_reporter(ProgressLine& line, const Groups& blocks);

[[nodiscard]] std::string run_summary(const Engine& engine, const Problem& problem,
                                      const RunOptions& options, const RunResult& result);

}  // namespace ecga::cli
