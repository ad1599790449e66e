#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/progress_line.hpp"
#include "cli/run_report.hpp"
#include "cli/shared_options.hpp"
#include "core/random.hpp"
#include "ecga/evolution.hpp"

namespace ecga::cli {
namespace {

void run_ecga(const Arguments& arguments) {
  RunOptions options = read_run_options(arguments);
  options.seed = options.seed ? *options.seed : draw_seed();
  const std::unique_ptr<Problem> problem = make_suite_problem(read_problem_options(arguments));
  Engine engine(read_engine_options(arguments));
  Evolution evolution(engine, *problem, options);

  // Opened only now, so that bad options leave an earlier log as it is.
  std::optional<LogFile> log;
  if (const std::optional<std::string> path = arguments.text("log")) {
    log.emplace(*path);
  }

  const Groups blocks = problem->true_groups();
  ProgressLine line(arguments, 0);
  line.note(fmt::format("{}; seed {}\n{}", problem->name(), *options.seed, format_engine(engine)));
  std::vector<Observer> observers{progress_reporter(line, blocks)};
  if (log) {
    observers.emplace_back([&](const Progress& progress) {
      log->write(progress_fields(progress, blocks));
      return Verdict::proceed;
    });
  }

  const RunResult result = evolution.run(observers);
  line.finish();
  if (arguments.flag("json")) {
    print_json(result_fields(engine, *problem, options, result));
  } else {
    print(run_summary(engine, *problem, options, result));
  }
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Solve a problem with ECGA",
          .details = "With no options it solves the 550-bit order-5 trap.",
          .examples = {"ecga run --problem trap --order 5 --length 550",
                       "ecga run --length 1000 --layout shuffled --search gm --seed 1 --json"},
          .options = {problem_flags(),
                      run_flags(),
                      stop_flags(),
                      {"Files",
                       {
                           {"log", "FILE", "write a JSON line for each generation"},
                       }}},
          .run = run_ecga};
}

}  // namespace ecga::cli
