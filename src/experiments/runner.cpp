#include "experiments/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ecga/error.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "core/random.hpp"
#include "ecga/evolution.hpp"
#include "experiments/history.hpp"
#include "experiments/plural.hpp"

namespace ecga {
namespace {

/// The groups of a longer string can overfill a spreadsheet's cell of 32,767 characters.
constexpr std::uint32_t max_listed_length = 4096;

Study checked(Study study, std::uint32_t copies) {
  std::set<std::string> seen;
  std::erase_if(study.settings, [&](const Setting& setting) {
    return !seen.insert(RunRow(setting, 1).key()).second;
  });
  const std::uint64_t tasks = std::uint64_t{copies} * study.settings.size();
  if (tasks == 0 || tasks > max_study_tasks) {
    throw InputError(fmt::format("{}, {} each, would make {}: a study takes 1 to {}",
                                 counted(study.settings.size(), "setting"), counted(copies, "time"),
                                 tasks, max_study_tasks));
  }
  return study;
}

}  // namespace

std::uint64_t run_seed(std::uint64_t base_seed, std::uint32_t run) {
  const RandomStream stream{.seed = base_seed, .purpose = Purpose::study};
  const std::uint32_t seed = stream.block(0, 0)[0] + run;
  return seed;
}

Runner::Runner(Study study, std::uint32_t copies)
    : study_(checked(std::move(study), copies)), crew_(study_.engine, study_.jobs) {
  check_some_setting_runs();
}

void Runner::check_some_setting_runs() {
  std::exception_ptr first;
  for (const Setting& setting : study_.settings) {
    try {
      const std::unique_ptr<Problem> problem = study_.make_problem(setting.problem);
      const Evolution trial(crew_.engine(), *problem, setting.run);
      return;
    } catch (const InputError&) {
      first = first ? first : std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

bool Runner::interrupted() const {
  const std::atomic<bool>* flag = study_.settings.front().run.stop.interrupt;
  return flag != nullptr && flag->load();
}

Json Runner::hardware(std::uint64_t tasks) {
  Json fields = engine_fields(crew_.engine());
  fields["memory"] = crew_.engine().device().memory;
  fields["jobs"] = std::min<std::uint64_t>(crew_.jobs(), tasks);
  return fields;
}

std::optional<RunRow> Runner::make_row(Crew::Worker& worker, const Request& request) const {
  RunOptions options = request.setting.run;
  options.seed = run_seed(request.base_seed, request.run);
  Json fields;
  try {
    const std::unique_ptr<Problem> problem = study_.make_problem(request.setting.problem);
    History history;
    const Observer tick = [&](const Progress&) {
      request.on_generation();
      return Verdict::proceed;
    };
    const RunResult result = worker.run(request.setting, [&](Engine& engine) {
      Evolution evolution(engine, *problem, options);
      RunResult made = evolution.complete({record_history(*problem, history), tick});
      fields = result_fields(engine, evolution, made);
      fields.erase("partners");
      return made;
    });
    if (result.stop_reason == StopReason::interrupted) {
      return std::nullopt;
    }
    fields["problem_name"] = problem->name();
    fields.erase("problem");
    if (const std::optional<std::uint32_t> solved = problem->blocks_solved(result.best_solution)) {
      fields["blocks_solved"] = *solved;
    }
    if (!request.with_solution || problem->length() > max_listed_length) {
      fields.erase("best_solution");
      fields.erase("groups");
    }
    fields["history"] = history;
    fields["status"] = "ok";
  } catch (const std::exception& error) {
    if (interrupted()) {
      return std::nullopt;
    }
    fields = {{"seed", *options.seed}, {"status", "failed"}, {"error", error.what()}};
  }
  RunRow row(request.setting, request.run);
  row.update(fields);
  return row;
}

void Runner::report(StudyResult& result) {
  result.backend = crew_.engine().device().backend;
  result.jobs = crew_.workers();
  result.interrupted = interrupted();
  result.seconds = watch_.seconds();
}

}  // namespace ecga
