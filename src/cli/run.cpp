#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "cli/checkpoint_options.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/plotter.hpp"
#include "cli/progress_line.hpp"
#include "cli/run_records.hpp"
#include "cli/run_report.hpp"
#include "cli/shared_options.hpp"
#include "cli/study_options.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "ecga/checkpoint_saver.hpp"
#include "ecga/evolution.hpp"
#include "experiments/ioh.hpp"

namespace ecga::cli {
namespace {

/// What to do about a run that a signal or a limit has cut short. Empty if there is nothing to do.
std::string resume_hint(StopReason reason, const CheckpointOptions& saving) {
  const bool limited = reason == StopReason::max_generations ||
                       reason == StopReason::max_evaluations || reason == StopReason::max_seconds;
  if (!limited && reason != StopReason::interrupted) {
    return {};
  }
  return fmt::format("saved; go on with --resume {}{}", quote_path(saving.path),
                     limited ? " and a higher limit" : "");
}

void run_ecga(const Arguments& given) {
  const Arguments arguments = given.flag("plot") ? given.with_default("out", "ecga-run") : given;
  auto [from, problem_arguments, options, saving] = read_checkpointed_run(arguments);
  options.seed = options.seed ? *options.seed : draw_seed();
  const SuiteOptions problem_options = read_problem_options(problem_arguments);
  const std::unique_ptr<Problem> problem = make_suite_problem(problem_options);
  if (from) {
    from->check_problem(*problem);
  }
  const Plotter plotter(arguments);
  Engine engine(read_engine_options(arguments));
  Evolution evolution(engine, *problem, options);
  if (const std::optional<std::string> directory = arguments.text("out")) {
    make_directories(*directory);  // The checkpoint may go there too.
  }
  std::optional<CheckpointSaver> saver;
  if (saving) {
    saver.emplace(*problem, options, *saving);
  }
  if (from) {
    evolution.restore(from->stored().state, from->stored().copied);
  }

  const std::optional<std::string> ioh = arguments.text("ioh");
  if (ioh && from) {
    arguments.fail("ioh", "it needs the whole run, and a checkpoint keeps no history");
  } else if (ioh) {
    prepare_ioh(*ioh);
  }
  const Setting setting{.problem = problem_options, .run = options};
  // Opened only now, so that bad options leave an earlier log as it is.
  RunRecords records(arguments, setting, *problem, evolution.state().progress.evaluations);

  const Groups blocks = problem->true_groups();
  ProgressLine line(arguments, 0);
  line.note(fmt::format("{}; seed {}\n{}", problem->name(), *options.seed, format_engine(engine)));
  if (from) {
    line.note(fmt::format("resuming after generation {}", from->progress().generations));
    from.reset();  // Its copied strings may take gigabytes.
  }
  std::vector<Observer> observers{progress_reporter(line, blocks), [&](const Progress& progress) {
                                    records.add(progress, blocks);
                                    return Verdict::proceed;
                                  }};
  History history;
  if (ioh) {
    observers.push_back(record_history(*problem, history));
  }

  const RunResult result = saver ? saver->run(evolution, observers) : evolution.run(observers);
  line.finish();
  if (const std::string hint = saving ? resume_hint(result.stop_reason, *saving) : "";
      !hint.empty()) {
    line.note(hint);
  }
  if (arguments.flag("json")) {
    print_json(result_fields(engine, *problem, options, result));
  } else {
    print(run_summary(engine, *problem, options, result));
  }
  records.finish();
  if (ioh) {
    write_ioh(*ioh, setting, *problem,
              {{.seed = result.seed,
                .evaluations = result.evaluations,
                .best_solution = result.best_solution,
                .history = history}});
  }
  plotter.draw();
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Solve a problem with ECGA",
      .details = "With no options it solves the 550-bit order-5 trap.",
      .examples = {"ecga run --problem trap --order 5 --length 550",
                   "ecga run --length 1000 --layout shuffled --search gm --seed 1 --json",
                   "ecga run --length 2000 --checkpoint run.ckpt", "ecga run --resume run.ckpt"},
      .options = {problem_flags(),
                  run_flags(),
                  stop_flags(),
                  checkpoint_flags(),
                  {"Files",
                   {
                       {"log", "FILE", "write a JSON line for each generation"},
                       {"out", "DIR",
                        "write the generations as a table (default with --plot: ecga-run)"},
                       plot_flag,
                       ioh_flag,
                   }}},
      .run = run_ecga};
}

}  // namespace ecga::cli
