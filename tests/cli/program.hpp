#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/scratch.hpp"

namespace ecga::testing {

using Json = nlohmann::json;

struct Outcome {
  int status = 0;  ///< Negative for the signal that killed it.
  std::string out;
  std::string err;

  [[nodiscard]] Json json() const { return Json::parse(out); }
};

/// Runs the built program in a folder of its own, with every GPU hidden unless show_gpus().
class ProgramTest : public ::testing::Test {
 public:
  ~ProgramTest() override;

 protected:
  /// `words` are read by the shell, so they may quote and redirect. `launcher`, such as
  /// "mpirun -np 2", goes before the program.
  void start(std::string_view words, std::string_view launcher = {});
  Outcome finish();
  Outcome ecga(std::string_view words);

  /// The JSON result of a command that must succeed.
  Json json_of(std::string_view words);

  /// Whether it ends with status 2, no result, and one line that holds each of `phrases`.
  ::testing::AssertionResult is_refused(std::string_view words,
                                        const std::vector<std::string_view>& phrases);

  /// Returns when the started program has written this to stderr, or has ended.
  void await_progress(std::string_view phrase) const;
  void send(int signal) const;

  void show_gpus() { hide_gpus_ = false; }
  [[nodiscard]] std::filesystem::path path(std::string_view name) const { return folder_ / name; }
  void write(std::string_view name, std::string_view text) const { write_file(path(name), text); }
  [[nodiscard]] std::string read(std::string_view name) const { return read_file(path(name)); }

 private:
  Scratch folder_;
  pid_t child_ = 0;
  bool hide_gpus_ = true;
};

[[nodiscard]] inline bool holds(std::string_view text, std::string_view phrase) {
  return text.find(phrase) != std::string_view::npos;
}

}  // namespace ecga::testing
