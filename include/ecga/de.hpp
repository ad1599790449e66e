#pragma once

#include <cstdint>
#include <ecga/checkpoint.hpp>
#include <ecga/engine.hpp>
#include <ecga/real_problem.hpp>
#include <ecga/standing.hpp>
#include <ecga/stop.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ecga {

/// "sphere", "rosenbrock", "rastrigin", "ackley" and "griewank".
[[nodiscard]] std::vector<std::string> real_problem_names();

/// A built-in function. Throws InputError for an unknown name, or a dimension that it cannot have.
[[nodiscard]] std::unique_ptr<RealProblem> make_real_problem(std::string_view name,
                                                             std::uint32_t dimension);

enum class Strategy : std::uint8_t {
  rand_1_bin,
  best_1_bin,
  shade,  ///< Learns the weight and the crossover rate from the trials that succeed.
};

/// "rand/1/bin", "best/1/bin" or "shade".
[[nodiscard]] std::string_view to_string(Strategy strategy);
/// Throws InputError, with the choices, for an unknown name.
[[nodiscard]] Strategy parse_strategy(std::string_view name);

/// Both ends belong to it.
struct Interval {
  double lower = 0;
  double upper = 0;
};

struct DeOptions {
  /// One interval for all coordinates, or one for each. A built-in function has a default.
  std::vector<Interval> bounds{};
  std::uint32_t population = 100;
  Strategy strategy = Strategy::rand_1_bin;
  double weight = 0.5;  ///< F. SHADE starts from it.
  /// CR. The default is 0.9, and 0.5 for SHADE, which starts from it.
  std::optional<double> crossover{};
  std::optional<std::uint32_t> runs{};  ///< Independent runs, made side by side. The default is 1.
  /// They hold for each run. Where there is no limit, a run ends once it converges or stalls.
  StopRules stop{};
  std::optional<std::uint64_t> seed{};  ///< Without it a seed is drawn.
};

/// One of the independent runs. Its `seed` repeats it alone.
struct DeRun : Standing {
  std::vector<double> best_solution{};
  std::optional<bool> solved{};  ///< Empty when there is no target.
};

/// The best fitness and solution are the best run's. Generations and evaluations are the longest's.
struct DeProgress : Standing {
  std::vector<double> best_solution{};
  std::uint64_t total_evaluations = 0;  ///< Of all runs together.
  std::vector<DeRun> runs{};
};

using DeResult = ResultOf<DeProgress>;
using DeObserver = ObserverOf<DeProgress>;

/// Minimises by differential evolution. Throws InputError, before it allocates, for options that
/// make no run and for runs that cannot fit in memory.
[[nodiscard]] DeResult de(Engine& engine, const RealProblem& problem, const DeOptions& options = {},
                          const std::vector<DeObserver>& observers = {},
                          const CheckpointOptions& checkpoints = {});

}  // namespace ecga
