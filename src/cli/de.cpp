#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/de_options.hpp"
#include "cli/driver.hpp"
#include "cli/shared_options.hpp"
#include "de/differential_evolution.hpp"

namespace ecga::cli {
namespace {

std::vector<TextRow> rows_of_runs(const DifferentialEvolution& evolution) {
  const DeProgress& progress = evolution.standing();
  const std::vector<DeRun>& runs = progress.runs;
  const auto solved = std::ranges::count(runs, std::optional(true), &DeRun::solved);
  return {{"evaluations",
           fmt::format("{} in the longest run, {} in all", format_count(progress.evaluations),
                       format_count(progress.total_evaluations))},
          {"runs",
           fmt::format("{}{}; best {:.6g}, median {:.6g}, worst {:.6g}", format_count(runs.size()),
                       runs.front().solved ? fmt::format(", {} solved", solved) : "",
                       progress.best_fitness, evolution.median_fitness(),
                       std::ranges::min_element(runs, {}, &DeRun::best_score)->best_fitness)}};
}

void run_de(const Arguments& given) {
  Driver driver("de", given, real_problem_flags());
  const Arguments& arguments = driver.arguments();
  DeOptions options = read_de_options(arguments);
  options.runs = arguments.count("runs", 1, max_de_runs);
  const RealProblemChoice choice = read_real_problem_choice(arguments);
  const std::unique_ptr<RealProblem> problem = make_problem(choice);
  Engine engine(read_engine_options(arguments));
  const bool watched = arguments.has("log") || arguments.has("out") || arguments.has("ioh") ||
                       arguments.real("checkpoint-seconds") == 0;
  DifferentialEvolution evolution(engine, *problem, {options, watched});

  const bool several = options.runs > 1U;
  const auto status = [&] {
    return several ? fmt::format("runs going {}", evolution.runs_going()) : "";
  };
  const auto rows = [&] {
    std::vector<TextRow> all = several ? rows_of_runs(evolution) : std::vector<TextRow>();
    all.push_back({"population", format_count(options.population)});
    all.push_back({"strategy", std::string(to_string(options.strategy))});
    return all;
  };
  const std::string name = choice.fitness.empty()
                               ? choice.problem
                               : std::filesystem::path(choice.fitness).filename().string();
  const Json named{{"problem", name}, {"dimension", choice.dimension}};
  driver.run(engine, evolution, {.problem = &named, .status = status, .rows = rows});
}

}  // namespace

Command de_command() {
  OptionGroup own = de_flags();
  own.options.push_back(
      {"runs", "R", "independent runs, made side by side; the stop rules hold for each"});
  return {.name = "de",
          .summary = "Minimise a function of real numbers by differential evolution",
          .details = "Where no limit is given, a run ends once it converges or stalls.",
          .examples = {"ecga de --problem rastrigin --dimension 30 --strategy shade --target 1e-8",
                       "ecga de --dimension 101 --max-evaluations 100000 --runs 100 --json",
                       "ecga de --fitness mine.cpp --dimension 10 --bounds -5,5"},
          .options = with_driver_flags({real_problem_flags(), own}),
          .run = run_de};
}

}  // namespace ecga::cli
