#include "cli/interrupt.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <ctime>

namespace ecga::cli {
namespace {

// timeout(1) and job launchers signal a process and then its group. That is one request, not two.
constexpr std::int64_t echo_milliseconds = 100;

std::atomic<bool> watched{false};
std::atomic<bool> raised{false};
std::atomic<int> status{0};
std::atomic<std::int64_t> first_milliseconds{0};

extern "C" void on_signal(int number) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const std::int64_t now = (time.tv_sec * 1000) + (time.tv_nsec / 1'000'000);
  std::int64_t first = 0;
  const bool is_first = first_milliseconds.compare_exchange_strong(first, now);
  if (!watched || (!is_first && now - first > echo_milliseconds)) {
    _exit(128 + number);
  }
  status = 128 + number;
  raised = true;
}

}  // namespace

void handle_signals() {
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A write past the file size limit then fails, and is reported as a full disk is.
  action.sa_handler = SIG_IGN;
  sigaction(SIGXFSZ, &action, nullptr);
}

const std::atomic<bool>& interrupt_flag() {
  watched = true;
  return raised;
}

int interrupt_status() { return status; }

}  // namespace ecga::cli
