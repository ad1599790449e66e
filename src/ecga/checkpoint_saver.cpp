#include "ecga/checkpoint_saver.hpp"

#include <fmt/format.h>

#include <ecga/error.hpp>
#include <optional>
#include <system_error>
#include <utility>

#include "core/files.hpp"
#include "core/stopwatch.hpp"

namespace ecga {
namespace {

/// Whether both make the same populations. Stop rules only say where those end.
bool same_course(const RunOptions& a, const RunOptions& b) {
  return a.seed == b.seed && a.population == b.population && a.tournament == b.tournament &&
         a.crossover == b.crossover && a.model.search == b.model.search &&
         a.model.partners == b.model.partners;
}

}  // namespace

CheckpointSaver::CheckpointSaver(const Problem& problem, const RunOptions& options,
                                 CheckpointOptions saving)
    : problem_(identify(problem)), options_(options), saving_(std::move(saving)) {
  if (!(saving_.seconds >= 0)) {
    throw InputError(
        fmt::format("the time between checkpoints must be 0 or more, not {}", saving_.seconds));
  }
  check_replaceable(saving_.path);
  on_file_ = evaluations_on_file();
}

std::uint64_t CheckpointSaver::evaluations_on_file() const {
  std::error_code missing;
  if (std::filesystem::file_size(saving_.path, missing) == 0 || missing) {
    return 0;
  }
  StoredRun old;
  try {
    old = read_stored_run(saving_.path);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}, so it is not replaced; remove it or choose another file", error.what()));
  }
  if (old.problem != problem_ || !same_course(old.options, options_)) {
    throw InputError(
        fmt::format("{} is the checkpoint of another run (seed {}); resume it, remove it or choose "
                    "another file",
                    quote_path(saving_.path), old.state.progress.seed));
  }
  return old.state.progress.evaluations;
}

RunResult CheckpointSaver::run(Evolution& evolution, std::vector<Observer> observers) const {
  std::optional<Stopwatch> since_save;
  // Last, so that the caller's own records are never behind the checkpoint.
  observers.emplace_back([&](const Progress&) {
    if (!since_save || since_save->seconds() >= saving_.seconds) {
      save(evolution);
      since_save.emplace();
    }
    return Verdict::proceed;
  });
  RunResult result = evolution.run(observers);
  save(evolution);
  return result;
}

void CheckpointSaver::save(const Evolution& evolution) const {
  const RunState& state = evolution.state();
  // A command that is started again by mistake must not undo the work on file.
  if (state.progress.evaluations < on_file_) {
    return;
  }
  RunOptions seeded = options_;
  seeded.seed = state.progress.seed;
  write_stored_run({.problem = problem_,
                    .options = seeded,
                    .saving = saving_,
                    .state = state,
                    .copied = evolution.copied()});
}

}  // namespace ecga
