// What a run of solve() reports, and what it keeps in a checkpoint.

#include <nlohmann/json.hpp>

#include "device/host.hpp"
#include "loop/report.hpp"
#include "solve/solve_search.hpp"

namespace ecga {

void SolveRun::put_options(const Fields& fields) const { write_options(fields, options_); }

void SolveRun::put_progress(const Fields& fields) const {
  fields.put("method", method());
  fields.put("partial_evaluations", standing().partial_evaluations);
}

void SolveRun::put_result(const Fields& fields) const {
  const SolveProgress& progress = standing();
  if (progress.backend == BackendKind::cpu && gpu_is_there_) {
    const Device& host = cpu::device();
    fields.put("backend", to_string(host.backend));
    fields.put("device", host.name);
    fields.put("kernel", host.kernels.front());
  }
  fields.put("replicas", progress.replicas);
  fields.put("mode", progress.grey_box ? "grey-box" : "black-box");
  fields.put("partial_evaluations", progress.partial_evaluations);
  fields.put("best_solution", progress.best_solution);
  fields.put("violation",
             progress.feasible && ranked_ ? std::optional(progress.violation) : std::nullopt);
  fields.put("unsatisfiable", progress.unsatisfiable);
  fields.put("standard_error", progress.standard_error);
  if (options_.noise > 0) {
    put_true_fitness(fields, *goal().problem, progress);
  }
  if (options_.keep > 1) {
    fields.put("solutions", Json(progress.solutions));
    fields.put("fitnesses", progress.fitnesses);
  }
  put_groups(fields, progress.groups, problem_);
}

void SolveRun::save(const Fields& fields, std::string& bulk) const {
  fields.put("best_solution", standing().best_solution);
  fields.put("partial_evaluations", standing().partial_evaluations);
  fields.put("cut_short", cut_short_);
  fields.put("groups", cut_short_ && !standing().grey_box ? standing().groups : Groups());
  search_->keep(solving::Sections(bulk));
}

void SolveRun::restore(const Fields& fields, std::string_view bulk, std::uint32_t version) {
  SolveProgress& progress = this->progress();
  fields.keep("best_solution", progress.best_solution);
  fields.keep("partial_evaluations", progress.partial_evaluations);
  fields.keep("cut_short", cut_short_);
  fields.keep("groups", progress.groups);
  solving::Archive::require(progress.evaluations > 0);
  const String best = search_->evaluator.best_string();
  solving::describe_best(*goal().problem, progress);
  cut_short_ = cut_short_ && progress.generations > 0;

  // What the search of given terms starts from if its section is missing.
  solving::TermSearch::State& state = search_->on_terms.state();
  const std::uint64_t inputs = state.inputs;
  if (is_on_terms()) {
    state.best = without_fixed(best);
    state.partial_evaluations = progress.partial_evaluations;
  }
  const std::string migrated = version == 1 ? solving::sections_of_version_1(bulk) : "";
  search_->keep(solving::Sections(version == 1 ? std::string_view(migrated) : bulk));
  if (is_on_terms()) {
    // An earlier release took such a problem for a black box, and stored the search of a model.
    if (searched_ && progress.partial_evaluations == 0 && progress.generations > 1) {
      state = {.best = without_fixed(best)};
    }
    state.inputs = inputs;
    search_->context.has_proof |= state.proved;
  }
  search_->on_terms.commit(false);
  progress.unsatisfiable = has_proof() && progress.feasible == false;
  // A run that was saved without a walk, and is past its starts.
  if (!progress.grey_box && search_->walk.best_string().empty() &&
      progress.generations > (cut_short_ ? 1 : 0)) {
    Trials trials;
    trials.add(best, {});
    search_->walk.follow(trials, {progress.best_score});
    search_->walk.commit();
  }
}

}  // namespace ecga
