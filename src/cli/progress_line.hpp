#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "core/stopwatch.hpp"

namespace ecga::cli {

/// Progress on stderr: a live line on a terminal, plain lines otherwise, nothing with --quiet.
/// Several threads may use it at once.
class ProgressLine {
 public:
  /// Plain lines come at least `plain_seconds` apart.
  explicit ProgressLine(const Arguments& arguments, double plain_seconds = 1);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Replaces the last update.
  void update(std::string_view text);
  /// A line that stays.
  void note(std::string_view text);
  /// Shows the last update and ends its line. Call it before printing the result.
  void finish();

 private:
  void show();

  bool quiet_;
  bool live_;
  double interval_;
  std::mutex mutex_;
  std::string text_;
  bool pending_ = false;  ///< `text_` has not been shown.
  Stopwatch since_shown_;
};

}  // namespace ecga::cli
