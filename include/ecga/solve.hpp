#pragma once

#include <cstdint>
#include <ecga/checkpoint.hpp>
#include <ecga/engine.hpp>
#include <ecga/groups.hpp>
#include <ecga/problem.hpp>
#include <ecga/standing.hpp>
#include <ecga/stop.hpp>
#include <optional>
#include <string>
#include <vector>

namespace ecga {

struct SolveOptions {
  bool black_box = false;  ///< Use scores alone, even if the problem offers its terms.
  /// `max_evaluations` counts full evaluations, and cuts a generation short to use them all.
  StopRules stop{};
  std::optional<std::uint64_t> seed{};  ///< Without it a seed is drawn.
};

/// `evaluations` counts every string that the problem was given to score.
struct SolveProgress : Standing {
  bool grey_box = false;                  ///< The run uses the problem's terms.
  std::uint64_t partial_evaluations = 0;  ///< Changes that were priced from those terms.
  std::string best_solution{};
  Groups groups{};  ///< Variables found to interact. They may overlap. Empty until the run ends.
};

using SolveResult = ResultOf<SolveProgress>;
using SolveObserver = ObserverOf<SolveProgress>;

/// Optimises with no parameter to choose. It ends as `converged` only when it has proved its answer
/// the best, and with no target and no limit it ends as `stalled`. Throws InputError for rules that
/// make no sense and for a run that cannot fit in memory.
[[nodiscard]] SolveResult solve(Engine& engine, const Problem& problem,
                                const SolveOptions& options = {},
                                const std::vector<SolveObserver>& observers = {},
                                const CheckpointOptions& checkpoints = {});

}  // namespace ecga
