#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/driver.hpp"
#include "cli/ga_options.hpp"
#include "cli/problem_options.hpp"
#include "cli/shared_options.hpp"
#include "cli/study_options.hpp"
#include "ga/simple_ga.hpp"

namespace ecga::cli {
namespace {

std::string selection_text(const GaOptions& options) {
  switch (options.selection) {
    case GaSelection::tournament:
      return fmt::format("tournaments of {}", options.tournament);
    case GaSelection::truncation:
      return fmt::format("truncation to the best {:g}%", 100 * options.truncation);
    default:
      return std::string(to_string(options.selection));
  }
}

std::vector<TextRow> operator_rows(const GaOptions& options) {
  return {{"population", fmt::format("{}, with an elite of {}", format_count(options.population),
                                     format_count(options.elite))},
          {"selection", selection_text(options)},
          {"crossover", fmt::format("{}, on {:g}% of the pairs", to_string(options.recombination),
                                    100 * options.crossover)},
          {"mutation", fmt::format("{:.3g} a bit", options.mutation.value_or(0))}};
}

void run_ga(const Arguments& given) {
  Driver driver("ga", given, problem_flags());
  const Arguments& arguments = driver.arguments();
  const GaOptions options = read_ga_options(arguments);
  // Each of these flags has the name of the selection that it serves.
  for (const std::string_view name : {"tournament", "truncation"}) {
    if (given.has(name) && to_string(options.selection) != name) {
      given.fail(name, fmt::format("it needs --selection {}", name));
    }
  }
  const ProblemChoice choice = read_problem_choice(arguments);
  const std::unique_ptr<Problem> problem = load_problem(choice);
  Engine engine(read_engine_options(arguments));
  SimpleGa optimiser(engine, *problem, options);

  const Json named = problem_fields(choice);
  driver.run(engine, optimiser,
             {.problem = &named, .rows = [&] { return operator_rows(optimiser.options()); }});
}

}  // namespace

OptionGroup ga_flags() {
  return {
      "Simple GA",
      {
          {"population", "N", "strings in a population (default 1024)"},
          {"selection", "NAME", "tournament, truncation, rank or roulette (default tournament)"},
          {"tournament", "S", "strings in a tournament (default 2)"},
          {"truncation", "SHARE", "share of the strings that truncation keeps (default 0.5)"},
          {"recombination", "NAME", "one-point, two-point or uniform (default uniform)"},
          {"crossover", "P", "chance that a pair of parents is crossed, 0 to 1 (default 1)"},
          {"mutation", "RATE", "chance that a bit flips, 0 to 1 (default 1 / length)"},
          {"elite", "E", "best strings that pass on unchanged (default 1)"},
      }};
}

GaOptions read_ga_options(const Arguments& arguments) {
  GaOptions options;
  options.population =
      arguments.count("population", 2, max_population).value_or(options.population);
  options.selection = arguments.parsed("selection", parse_selection).value_or(options.selection);
  options.tournament =
      arguments.count("tournament", 1, max_population).value_or(options.tournament);
  options.truncation = arguments.real("truncation", 0, 1).value_or(options.truncation);
  options.recombination =
      arguments.parsed("recombination", parse_recombination).value_or(options.recombination);
  options.crossover = arguments.real("crossover", 0, 1).value_or(options.crossover);
  options.mutation = arguments.real("mutation", 0, 1);
  options.elite = arguments.count("elite").value_or(options.elite);
  options.stop = read_stop_rules(arguments);
  options.seed = read_seed(arguments);
  return options;
}

Command ga_command() {
  return {.name = "ga",
          .summary = "Solve a problem with the simple genetic algorithm",
          .details =
              "With no limit on generations, evaluations or seconds, a run ends at its target or "
              "once it has long stopped improving.",
          .examples = {"ecga ga --problem onemax --length 1000",
                       "ecga ga --length 100 --recombination two-point --population 4096",
                       "ecga ga --problem knapsack --length 200 --selection rank --max-seconds 5",
                       "ecga ga --fitness mine.cpp --length 200 --checkpoint ga.ckpt"},
          .options = with_driver_flags({problem_flags(), ga_flags()}),
          .run = run_ga};
}

}  // namespace ecga::cli
