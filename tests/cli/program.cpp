#include "program.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

namespace ecga::testing {

ProgramTest::~ProgramTest() {
  if (child_ != 0) {
    send(SIGKILL);
    waitpid(child_, nullptr, 0);
  }
}

void ProgramTest::start(std::string_view words, std::string_view launcher) {
  write("stdout", "");
  write("stderr", "");
  std::array<std::string, 6> texts{
      "sh", "-c",
      std::string(hide_gpus_ ? "export CUDA_VISIBLE_DEVICES=; " : "") + R"(cd "$1" && exec )" +
          std::string(launcher) + R"( "$2" </dev/null >stdout 2>stderr )" + std::string(words),
      "sh", folder_.path(),
      // Found beside the tests, so that both may be carried to another machine.
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("ecga")};
  std::array<char*, 7> argv{};
  std::ranges::transform(texts, argv.begin(), [](std::string& text) { return text.data(); });
  const int error = posix_spawnp(&child_, "sh", nullptr, nullptr, argv.data(), environ);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "sh");
  }
}

Outcome ProgramTest::finish() {
  int status = 0;
  waitpid(std::exchange(child_, 0), &status, 0);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          .out = read("stdout"),
          .err = read("stderr")};
}

Outcome ProgramTest::ecga(std::string_view words) {
  start(words);
  return finish();
}

Json ProgramTest::json_of(std::string_view words) {
  const Outcome outcome = ecga(std::string(words) + " --json");
  EXPECT_EQ(outcome.status, 0) << words << ": " << outcome.err;
  return outcome.json();
}

::testing::AssertionResult ProgramTest::is_refused(std::string_view words,
                                                   const std::vector<std::string_view>& phrases) {
  const Outcome outcome = ecga(words);
  const auto is_said = [&](std::string_view phrase) { return holds(outcome.err, phrase); };
  const bool one_line =
      outcome.err.starts_with("ecga: ") && outcome.err.find('\n') == outcome.err.size() - 1;
  return ::testing::AssertionResult(outcome.status == 2 && outcome.out.empty() && one_line &&
                                    std::ranges::all_of(phrases, is_said))
         << "status " << outcome.status << ", stdout: " << outcome.out
         << ", stderr: " << outcome.err;
}

void ProgramTest::await_progress(std::string_view phrase) const {
  siginfo_t ended{};
  while (!holds(read("stderr"), phrase) && ended.si_pid == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    waitid(P_PID, child_, &ended, WEXITED | WNOHANG | WNOWAIT);
  }
}

void ProgramTest::send(int signal) const {
  if (child_ != 0) {
    kill(child_, signal);
  }
}

}  // namespace ecga::testing
