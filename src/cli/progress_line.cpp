#include "cli/progress_line.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/output.hpp"

namespace ecga::cli {
namespace {

constexpr double live_seconds = 0.05;
constexpr std::string_view erase_line = "\r\x1b[K";

bool stderr_can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

/// A line that wraps cannot be erased.
std::size_t usable_columns() {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return known ? size.ws_col - 1U : 79;
}

}  // namespace

ProgressLine::ProgressLine(const Arguments& arguments, double plain_seconds)
    : quiet_(arguments.flag("quiet")),
      live_(stderr_can_redraw()),
      interval_(live_ ? live_seconds : plain_seconds) {}

ProgressLine::~ProgressLine() {
  if (live_ && !text_.empty()) {
    print_error("\n");
  }
}

void ProgressLine::update(std::string_view text) {
  if (quiet_) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  const bool first = text_.empty();
  text_ = text;
  pending_ = true;
  if (first || since_shown_.seconds() >= interval_) {
    show();
  }
}

void ProgressLine::note(std::string_view text) {
  if (quiet_) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  const bool redraw = live_ && !text_.empty();
  print_error(std::string(redraw ? erase_line : "").append(text) + '\n');
  if (redraw) {
    show();
  }
}

void ProgressLine::finish() {
  const std::scoped_lock lock(mutex_);
  if (pending_) {
    show();
  }
  if (live_ && !text_.empty()) {
    print_error("\n");
  }
  text_.clear();
}

void ProgressLine::show() {
  print_error(live_ ? std::string(erase_line).append(text_, 0, usable_columns()) : text_ + '\n');
  pending_ = false;
  since_shown_.lap();
}

}  // namespace ecga::cli
