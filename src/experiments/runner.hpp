#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "core/stopwatch.hpp"
#include "experiments/crew.hpp"
#include "experiments/run_row.hpp"
#include "experiments/study.hpp"

namespace ecga {

/// Turns the settings of a study into rows.
class Runner {
 public:
  /// Starts the back end. Throws InputError if the study is too large with `copies` of each
  /// setting, or if no setting makes a run at all.
  Runner(Study study, std::uint32_t copies);

  /// Without repeated settings.
  [[nodiscard]] const Study& study() const { return study_; }
  [[nodiscard]] Crew& crew() { return crew_; }
  [[nodiscard]] bool interrupted() const;

  /// For the manifest, when there are `tasks` to do.
  [[nodiscard]] Json hardware(std::uint64_t tasks);

  struct Request {
    Setting setting{};
    std::uint64_t base_seed = 0;
    std::uint32_t run = 1;
    bool with_solution = true;            ///< Fill `best_solution` and `groups`, where they fit.
    std::function<void()> on_generation;  ///< What it throws fails the run.
  };

  /// A run that throws gives a row that says why. An interrupted run gives none.
  [[nodiscard]] std::optional<RunRow> make_row(Crew::Worker& worker, const Request& request) const;

  /// Fills what the runner knows of a result.
  void report(StudyResult& result);

 private:
  void check_some_setting_runs();

  Stopwatch watch_;
  Study study_;
  Crew crew_;
};

}  // namespace ecga
