#pragma once

#include <cstdint>
#include <ecga/run.hpp>
#include <optional>
#include <vector>

#include "core/stopwatch.hpp"
#include "ecga/model_builder.hpp"
#include "kernels/backend.hpp"

namespace ecga {

/// With the problem, the options and the copied winners, all that a run needs to go on.
struct RunState {
  Progress progress;
  Score best_score = 0;
  Recipe recipe;              ///< Of the present population.
  Score attempt_best = 0;     ///< The best score since the last random population,
  std::uint32_t stalled = 0;  ///< and the generations since that was reached.
  bool converged = false;     ///< All its strings are equal.
};

/// One run of ECGA. While an observer is called on a population with a model, the engine's back end
/// still holds the winners that the model was built from.
class Evolution {
 public:
  /// Checks the options and the memory, and allocates nothing. The engine and the problem must
  /// outlive it.
  Evolution(Engine& engine, const Problem& problem, const RunOptions& options);

  /// Before run(): takes up a run of this problem and these options from its state() and copied().
  /// Observers are not called again on the population that was stored.
  void restore(RunState state, const BitMatrix& copied);

  RunResult run(const std::vector<Observer>& observers);

  /// Whole while an observer is called, and after run().
  [[nodiscard]] const RunState& state() const { return state_; }
  /// The strings of the present population that its recipe does not make.
  [[nodiscard]] BitMatrix copied() const;

 private:
  void start(std::uint32_t population);
  /// False if it was given up, which leaves the population as it was.
  bool generation();
  void sample(Recipe recipe);
  [[nodiscard]] Workload workload(std::uint32_t population) const;
  /// How many populations came before the present one.
  [[nodiscard]] std::uint32_t epoch() const;
  [[nodiscard]] Recipe next_recipe(Partition partition) const;
  [[nodiscard]] bool needs_restart() const;
  [[nodiscard]] std::optional<StopReason> stop_reason() const;
  [[nodiscard]] double seconds() const { return earlier_seconds_ + watch_.seconds(); }

  Backend& backend_;
  const Problem& problem_;
  RunOptions options_;
  ModelBuilder builder_;
  RunState state_;
  Stopwatch watch_;
  double earlier_seconds_ = 0;
};

}  // namespace ecga
