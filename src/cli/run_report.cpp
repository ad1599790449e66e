#include "cli/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output.hpp"
#include "core/names.hpp"
#include "experiments/plural.hpp"
#include "kernels/backend.hpp"

namespace ecga::cli {
namespace {

constexpr std::size_t longest_solution_shown = 1024;

std::string_view why_stopped(StopReason reason) {
  switch (reason) {
    case StopReason::target:
      return "reached the target";
    case StopReason::converged:
      return "the population converged";
    case StopReason::max_generations:
      return "reached --max-generations";
    case StopReason::max_evaluations:
      return "reached --max-evaluations";
    case StopReason::max_seconds:
      return "reached --max-seconds";
    case StopReason::memory:
      return "the population converged, and a larger one would not fit in memory";
    default:
      return to_string(reason);
  }
}

std::string outcome(const RunResult& result) {
  const std::string_view verdict = result.solved.value_or(false) ? "solved" : "not solved";
  return fmt::format("{}: {}", result.solved ? verdict : "stopped",
                     why_stopped(result.stop_reason));
}

std::string fitness_text(const Problem& problem, const RunResult& result) {
  const std::optional<double> optimum = problem.optimum();
  return optimum ? fmt::format("{} (the optimum is {})", result.best_fitness, *optimum)
                 : fmt::to_string(result.best_fitness);
}

std::string solution_text(const std::string& solution) {
  return solution.size() <= longest_solution_shown
             ? solution
             : solution.substr(0, 64) + "... (--json gives all of it)";
}

std::string population_text(const RunResult& result) {
  const std::string size = format_count(result.population);
  return result.restarts == 0
             ? size
             : fmt::format("{}, after {}", size, counted(result.restarts, "restart"));
}

std::string model_text(const Groups& groups, const Groups& blocks, Search search) {
  if (groups.empty()) {
    return "none yet";
  }
  const std::string text =
      fmt::format("{} by {} search", counted(groups.size(), "group"), to_string(search));
  return blocks.empty() ? text
                        : fmt::format("{}; {} of {} found", text, blocks_found(groups, blocks),
                                      counted(blocks.size(), "block"));
}

std::string time_text(const RunResult& result) {
  const auto part = [&](double seconds) {
    return fmt::format("{} ({:.0f}%)", format_seconds(seconds),
                       100 * seconds / std::max(result.seconds, 1e-9));
  };
  return fmt::format("{}: select {}, model {}, sample and evaluate {}",
                     format_seconds(result.seconds), part(result.phases.select),
                     part(result.phases.model), part(result.phases.sample));
}

}  // namespace

Observer progress_reporter(ProgressLine& line, const Groups& blocks) {
  return [&line, &blocks](const Progress& progress) {
    if (progress.model.groups.empty() && progress.restarts > 0) {
      line.note(fmt::format("converged short of the target; starting again with population {}",
                            format_count(progress.population)));
    }
    const Groups& groups = progress.model.groups;
    line.update(fmt::format(
        "generation {}  best {}  {}  {}", progress.generations, progress.best_fitness,
        blocks.empty() ? fmt::format("groups {}", groups.size())
                       : fmt::format("blocks {}/{}", blocks_found(groups, blocks), blocks.size()),
        format_seconds(progress.seconds)));
    return Verdict::proceed;
  };
}

std::string run_summary(const Engine& engine, const Problem& problem, const RunOptions& options,
                        const RunResult& result) {
  return format_table(
      {
          {"problem", problem.name()},
          {"result", outcome(result)},
          {"best fitness", fitness_text(problem, result)},
          {"generations", format_count(result.generations)},
          {"evaluations", format_count(result.evaluations)},
          {"population", population_text(result)},
          {"last model",
           model_text(result.model.groups, problem.true_groups(), options.model.search)},
          {"time", time_text(result)},
          {"start-up", format_seconds(engine.startup_seconds()) + ", not counted above"},
          {"peak memory", format_bytes(engine.backend().memory_peak())},
          {"back end", format_engine(engine)},
          {"seed", fmt::to_string(result.seed)},
          {"best solution", solution_text(result.best_solution)},
      },
      2);
}

}  // namespace ecga::cli
