#include <fmt/format.h>

#include <ecga/checkpoint.hpp>
#include <ecga/error.hpp>

#include "core/files.hpp"
#include "core/names.hpp"
#include "ecga/checkpoint_saver.hpp"
#include "ecga/evolution.hpp"
#include "ecga/stored_run.hpp"

namespace ecga {
namespace {

std::string describe(const ProblemIdentity& problem) {
  return fmt::format("{} ({} bits, {})", quote(problem.name), problem.length,
                     problem.sense == Sense::maximize ? "maximised" : "minimised");
}

}  // namespace

Checkpoint::Checkpoint(const std::filesystem::path& path)
    : stored_(std::make_shared<const StoredRun>(read_stored_run(path))) {}

const RunOptions& Checkpoint::options() const { return stored_->options; }
const Progress& Checkpoint::progress() const { return stored_->state.progress; }
const CheckpointOptions& Checkpoint::saving() const { return stored_->saving; }

void Checkpoint::check_problem(const Problem& problem) const {
  if (const ProblemIdentity given = identify(problem); given != stored_->problem) {
    throw InputError(fmt::format("{} is a checkpoint of the problem {}, not of {}",
                                 quote_path(saving().path), describe(stored_->problem),
                                 describe(given)));
  }
}

RunResult run_with_checkpoints(Engine& engine, const Problem& problem, const RunOptions& options,
                               const CheckpointOptions& saving,
                               const std::vector<Observer>& observers) {
  Evolution evolution(engine, problem, options);
  return CheckpointSaver(problem, options, saving).run(evolution, observers);
}

RunResult resume(Engine& engine, const Problem& problem, const Checkpoint& from,
                 const StopRules& stop, const CheckpointOptions& saving,
                 const std::vector<Observer>& observers) {
  from.check_problem(problem);
  RunOptions options = from.options();
  options.stop = stop;
  Evolution evolution(engine, problem, options);
  evolution.restore(from.stored().state, from.stored().copied);
  return saving.path.empty() ? evolution.run(observers)
                             : CheckpointSaver(problem, options, saving).run(evolution, observers);
}

}  // namespace ecga
