#pragma once

#include <atomic>

namespace ecga::cli {

/// From now on SIGINT and SIGTERM end the process with status 128 + the signal.
void handle_signals();

/// Once a command has asked for this flag, the first signal only sets it, and the command is to
/// stop soon and report what it has. A second signal ends the process at once.
[[nodiscard]] const std::atomic<bool>& interrupt_flag();

/// 128 + the signal that set the flag, or 0.
[[nodiscard]] int interrupt_status();

}  // namespace ecga::cli
