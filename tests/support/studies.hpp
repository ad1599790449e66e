#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "experiments/run_file.hpp"
#include "experiments/study.hpp"

namespace ecga::testing {

/// An order-3 trap, which runs in about a millisecond.
inline Setting small_trap(std::uint32_t length, std::optional<std::uint32_t> population = 200) {
  return ecga_setting({.suite = {.length = length, .order = 3}},
                      {.population = population, .tournament = 4});
}

inline Study small_study(const std::filesystem::path& directory,
                         std::vector<Setting> settings = {small_trap(12), small_trap(18)}) {
  return {.settings = std::move(settings),
          .seed = 7,
          .directory = directory,
          .engine = {.backend = BackendKind::cpu, .threads = 1}};
}

/// A problem that gives its length to a watcher before each evaluation.
class Watched : public Problem {
 public:
  using Watcher = std::function<void(std::uint32_t)>;

  Watched(const SuiteOptions& options, Watcher watcher, bool thread_safe)
      : inner_(make_suite_problem(options)),
        watcher_(std::move(watcher)),
        thread_safe_(thread_safe) {}

  [[nodiscard]] std::string name() const override { return inner_->name(); }
  [[nodiscard]] std::uint32_t length() const override { return inner_->length(); }
  [[nodiscard]] bool thread_safe() const override { return thread_safe_; }
  [[nodiscard]] std::optional<double> optimum() const override { return inner_->optimum(); }
  [[nodiscard]] Groups true_groups() const override { return inner_->true_groups(); }
  [[nodiscard]] std::optional<std::uint32_t> blocks_solved(
      const std::string& solution) const override {
    return inner_->blocks_solved(solution);
  }
  void evaluate(BitView strings, std::span<Score> scores) const override {
    watcher_(length());
    inner_->evaluate(strings, scores);
  }

 private:
  std::unique_ptr<Problem> inner_;
  Watcher watcher_;
  bool thread_safe_;
};

/// For Study::make_problem.
inline auto watched(const Watched::Watcher& watcher, bool thread_safe = true) {
  return [=](const Setting& setting) -> SharedProblem {
    return std::make_shared<const Watched>(setting.problem.suite, watcher, thread_safe);
  };
}

/// The rows of a directory, in the file's order and with any doubles, without what depends on the
/// machine and the clock. Throws if a line is torn.
inline std::vector<Cells> results_in(const std::filesystem::path& directory) {
  std::ifstream file(directory / "runs.csv");
  std::vector<Cells> rows;
  std::string line;
  std::getline(file, line);
  const Cells header = parse_csv_line(line).value();
  while (std::getline(file, line)) {
    const RunRow row(header, parse_csv_line(line).value());
    Cells& results = rows.emplace_back();
    for (const std::string& column : header) {
      if (!column.ends_with("seconds") && column != "threads" && column != "peak_memory_bytes") {
        results.push_back(row.text(column));
      }
    }
  }
  return rows;
}

}  // namespace ecga::testing
