#include "ecga/evolution.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/random.hpp"
#include "core/stop_rules.hpp"
#include "ecga/run_plan.hpp"

namespace ecga {
namespace {

/// Strings that tie become equal only by drift, which takes about as many generations as there are
/// strings. A run that can restart does not wait for that.
constexpr std::uint32_t most_stalled_generations = 30;

/// Takes each count of `part` from `whole`, and drops the patterns that leaves at zero.
Tables subtract(const Tables& whole, const Tables& part) {
  Tables rest;
  for (std::size_t group = 0; group < whole.size(); ++group) {
    std::span<const PatternCount> taken = part[group];
    for (PatternCount entry : whole[group]) {
      if (!taken.empty() && taken.front().pattern == entry.pattern) {
        entry.count -= taken.front().count;
        taken = taken.subspan(1);
      }
      if (entry.count > 0) {
        rest.items.push_back(entry);
      }
    }
    rest.close();
  }
  return rest;
}

/// Stops at the first string that differs from string 0, which is nearly always the next.
bool all_equal(Backend& backend, std::uint32_t population) {
  const BitMatrix first = backend.strings(0, 1);
  for (std::uint32_t index = 1; index < population; ++index) {
    if (backend.strings(index, 1) != first) {
      return false;
    }
  }
  return true;
}

}  // namespace

Evolution::Evolution(Engine& engine, const Problem& problem, const RunOptions& options)
    : backend_(engine.backend()),
      problem_(problem),
      options_(options),
      builder_(options.model, backend_.shortcuts()) {
  state_.progress.population = first_population(problem.length(), options);
  state_.progress.seed = options.seed ? *options.seed : draw_seed();
  require_memory(backend_, workload(state_.progress.population), "a run");
}

Workload Evolution::workload(std::uint32_t population) const {
  return workload_of(problem_.length(), population, options_);
}

void Evolution::restore(RunState state, const BitMatrix& copied) {
  const Workload stored = workload(state.progress.population);
  require_memory(backend_, stored, "a run");
  state_ = std::move(state);
  backend_.prepare(problem_, stored);
  if (copied.count() > 0) {
    backend_.set_copied(copied);
  }
  backend_.sample(state_.recipe);
}

BitMatrix Evolution::copied() const {
  const Recipe& recipe = state_.recipe;
  if (recipe.is_random() || recipe.shuffled == recipe.population) {
    return {};
  }
  return backend_.strings(recipe.shuffled, recipe.population - recipe.shuffled);
}

RunResult Evolution::run(const std::vector<Observer>& observers) {
  Progress& progress = state_.progress;
  earlier_seconds_ = progress.seconds;
  watch_ = {};
  bool stopped = false;
  const auto notify = [&] {
    progress.seconds = seconds();
    for (const Observer& observer : observers) {
      stopped |= observer(progress) == Verdict::stop;
    }
  };

  if (progress.evaluations == 0) {
    start(progress.population);
    notify();
  }
  std::optional<StopReason> reason = stop_reason();
  for (; !reason && !stopped; reason = stop_reason()) {
    if (needs_restart()) {
      ++progress.restarts;
      start(2 * progress.population);
      notify();
    } else if (generation()) {
      notify();
    }
  }

  const std::uint64_t hash = backend_.population_hash();
  progress.seconds = seconds();
  return {progress, is_solved(options_.stop, problem_, progress.best_fitness),
          reason.value_or(StopReason::observer), hash};
}

void Evolution::start(std::uint32_t population) {
  const Stopwatch watch;
  Progress& progress = state_.progress;
  progress.population = population;
  progress.model = {};
  backend_.prepare(problem_, workload(population));
  sample({.seed = progress.seed,
          .epoch = epoch(),
          .population = population,
          .shuffled = population,
          .groups = {},
          .tables = {}});
  state_.converged = all_equal(backend_, population);
  progress.phases.sample += watch.seconds();
}

bool Evolution::generation() {
  Progress& progress = state_.progress;
  const double limit = options_.stop.max_seconds.value_or(std::numeric_limits<double>::infinity());
  const StopSignal stop(options_.stop.interrupt, limit - seconds());
  Stopwatch watch;

  backend_.select({.seed = progress.seed, .epoch = epoch() + 1, .size = options_.tournament});
  progress.phases.select += watch.lap();

  Partition partition;
  try {
    partition = builder_.build(backend_, stop);
  } catch (const Stopped&) {
    progress.phases.model += watch.lap();
    return false;
  }
  progress.model = describe(partition, backend_.costs());
  progress.phases.model += watch.lap();

  // A shuffle keeps every group's patterns, so the new strings are all equal if the winners are.
  state_.converged = partition.tables.items.size() == partition.tables.size();
  ++progress.generations;
  sample(next_recipe(std::move(partition)));
  progress.phases.sample += watch.lap();
  return true;
}

Recipe Evolution::next_recipe(Partition partition) const {
  const std::uint32_t population = state_.progress.population;
  const std::uint32_t copied = workload(population).copied;
  if (copied > 0) {
    partition.tables = subtract(partition.tables, backend_.tables_of_copied(partition.groups));
  }
  return {.seed = state_.progress.seed,
          .epoch = epoch(),
          .population = population,
          .shuffled = population - copied,
          .groups = std::move(partition.groups),
          .tables = std::move(partition.tables)};
}

void Evolution::sample(Recipe recipe) {
  Progress& progress = state_.progress;
  state_.recipe = std::move(recipe);
  const Fittest fittest = backend_.sample(state_.recipe);
  progress.population_best = problem_.fitness(fittest.score);
  if (progress.evaluations == 0 || fittest.score > state_.best_score) {
    state_.best_score = fittest.score;
    progress.best_fitness = progress.population_best;
    progress.best_solution = backend_.strings(fittest.index, 1).string(0);
  }
  if (state_.recipe.is_random() || fittest.score > state_.attempt_best) {
    state_.attempt_best = fittest.score;
    state_.stalled = 0;
  } else {
    ++state_.stalled;
  }
  progress.evaluations += progress.population;
}

std::uint32_t Evolution::epoch() const {
  return static_cast<std::uint32_t>(state_.progress.generations + state_.progress.restarts);
}

/// A larger population helps only where there is a target, and something better left to find.
bool Evolution::needs_restart() const {
  const double best = state_.progress.best_fitness;
  const bool stuck = state_.converged || state_.stalled >= most_stalled_generations;
  return stuck && !options_.population && is_solved(options_.stop, problem_, best).has_value() &&
         !is_solved({}, problem_, best).value_or(false);
}

std::optional<StopReason> Evolution::stop_reason() const {
  const Progress& progress = state_.progress;
  if (is_solved(options_.stop, problem_, progress.best_fitness).value_or(false)) {
    return StopReason::target;
  }
  std::uint32_t next = progress.population;
  if (needs_restart()) {
    next *= 2;
    if (next > max_population ||
        backend_.memory_needed(workload(next)) > backend_.memory_available()) {
      return StopReason::memory;
    }
  } else if (state_.converged) {
    return StopReason::converged;
  }
  return limit_reached(options_.stop, {.generations = progress.generations,
                                       .evaluations = progress.evaluations + next,
                                       .seconds = seconds()});
}

RunResult run(Engine& engine, const Problem& problem, const RunOptions& options,
              const std::vector<Observer>& observers) {
  return Evolution(engine, problem, options).run(observers);
}

}  // namespace ecga
