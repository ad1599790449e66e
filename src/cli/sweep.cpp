#include "experiments/sweep.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/plotter.hpp"
#include "cli/problem_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/study_options.hpp"
#include "experiments/plural.hpp"
#include "experiments/ranks.hpp"
#include "experiments/run_row.hpp"

namespace ecga::cli {
namespace {

Json sweep_fields(const Study& study, const SweepResult& result) {
  Json fields = study_fields(study, result);
  fields["new_failures"] = result.new_failures;
  fields["runs_by_rank"] = result.runs_by_rank;
  for (const SweptSetting& swept : result.settings) {
    const auto mean = [&](double value) { return swept.finished > 0 ? Json(value) : Json(); };
    Json row = setting_fields(swept.setting);
    row.update({{"requested_population", or_null(swept.setting.run.population)},
                {"finished", swept.finished},
                {"solved", swept.solved},
                {"failed", swept.failed},
                {"generations", mean(swept.generations)},
                {"evaluations", mean(swept.evaluations)},
                {"seconds", mean(swept.seconds)},
                {"error", swept.failed > 0 ? Json(swept.error) : Json()}});
    fields["summary"].push_back(std::move(row));
  }
  return fields;
}

std::string sweep_report(const Study& study, const SweepResult& result) {
  const SettingNames names(study.settings);
  std::vector<TextRow> rows{names.columns()};
  rows[0].insert(rows[0].end(), {"runs", "solved", "generations", "evaluations", "time a run"});
  std::string failures;
  for (const SweptSetting& swept : result.settings) {
    TextRow& row = rows.emplace_back(names.cells(swept.setting));
    row.insert(row.end(), {format_count(swept.finished), format_count(swept.solved)});
    if (swept.finished > 0) {
      row.insert(row.end(),
                 {fmt::format("{:.1f}", swept.generations),
                  format_count(std::llround(swept.evaluations)), format_seconds(swept.seconds)});
    }
    row.resize(rows[0].size(), "-");
    if (swept.failed > 0) {
      failures += fmt::format("{} failed with {}: {}\n", swept.failed, names.phrase(swept.setting),
                              swept.error);
    }
  }
  return format_table(rows, 0) + '\n' + failures + study_footer(study, result);
}

void run_sweep(const Arguments& arguments) {
  ProgressLine line(arguments);
  const Study study = read_study(arguments, line, "runs");
  SweepOptions options;
  options.runs = arguments.count("runs", 1).value_or(options.runs);
  options.shard = arguments.parsed("shard", parse_shard).value_or(options.shard);
  options.ioh = arguments.text("ioh").value_or("");
  if (arguments.has("shard") && study.directory.empty()) {
    arguments.fail("shard", "it needs --out DIR, to keep this shard's runs");
  }
  const Plotter plotter(arguments);
  const std::unique_ptr<Ranks> ranks = Ranks::join();
  options.ranks = ranks.get();

  const SweepResult result = sweep(study, options);
  line.finish();
  if (ranks) {
    ranks->close();
    if (!ranks->leads()) {
      return;
    }
  }
  if (arguments.flag("json")) {
    print_json(sweep_fields(study, result));
  } else {
    print(sweep_report(study, result));
  }
  plotter.draw();
  if (result.new_failures > 0 && !result.interrupted) {
    throw std::runtime_error(
        fmt::format("{} of {} failed", result.new_failures, counted(result.new_runs, "new run")));
  }
}

}  // namespace

Command sweep_command() {
  return {.name = "sweep",
          .summary = "Run a grid of settings with many seeds",
          .details =
              "The problem, length, order, layout and ECGA options take comma lists. Under mpirun\n"
              "the ranks share the runs.",
          .examples = {"ecga sweep --length 50,100,200 --search exact,gm --runs 30 --out study",
                       "ecga sweep --config study.cfg --shard 3/8 --out study"},
          .options = {{"Sweep",
                       {
                           {"runs", "R", "runs of each setting (default 10)"},
                           out_flag,
                           plot_flag,
                           jobs_flag,
                           {"shard", "I/N", "make only the I-th of N equal parts of the runs"},
                           ioh_flag,
                       }},
                      problem_flags(),
                      run_flags(),
                      stop_flags()},
          .run = run_sweep};
}

}  // namespace ecga::cli
