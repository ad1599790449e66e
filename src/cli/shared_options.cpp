#include "cli/shared_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "cli/interrupt.hpp"
#include "core/names.hpp"

namespace ecga::cli {
namespace {

bool Shortcuts::* parse_shortcut(std::string_view name) {
  constexpr std::array<std::string_view, 3> names{"warm-start", "distinct-winners", "bounds"};
  constexpr std::array members{&Shortcuts::warm_start, &Shortcuts::distinct_winners,
                               &Shortcuts::bounds};
  return members.at(index_of_name("short cut", name, names));
}

}  // namespace

OptionGroup common_flags() {
  return {
      "Every command",
      {
          {"backend", "NAME", "auto, cpu or cuda (default auto: a GPU if there is one)"},
          {"threads", "T", "CPU threads (default: all)"},
          {"kernel", "NAME", "a counting kernel that 'ecga info' lists (default: the fastest)"},
          {"gpu", "I", "which GPU, from 0 (default 0)"},
          {"memory-limit", "SIZE",
           "memory that a run may take, such as 8G (default: what is free)"},
          {"without", "LIST",
           "short cuts to turn off: warm-start, distinct-winners, bounds; results stay the same"},
          {"seed", "S", "the random seed (default: drawn and reported)"},
          {"json", "", "print the result as one JSON object"},
          {"quiet", "", "print no progress"},
          {"config", "FILE", "read options from lines of 'name = value'; flags override them"},
          {"help", "", "print this help"},
      }};
}

EngineOptions read_engine_options(const Arguments& arguments) {
  EngineOptions options;
  options.backend = arguments.parsed("backend", parse_backend).value_or(options.backend);
  options.threads = arguments.count("threads").value_or(options.threads);
  options.kernel = arguments.text("kernel").value_or(options.kernel);
  options.gpu = arguments.count("gpu").value_or(options.gpu);
  options.memory_limit = arguments.bytes("memory-limit");
  for (const Arguments& item : arguments.each("without")) {
    if (const auto shortcut = item.parsed("without", parse_shortcut)) {
      options.shortcuts.*(*shortcut) = false;
    }
  }
  return options;
}

std::optional<std::uint64_t> read_seed(const Arguments& arguments) {
  return arguments.count<std::uint64_t>("seed");
}

OptionGroup search_flags() {
  return {"Model search",
          {
              {"search", "NAME", "exact, gm, screened or reference (default exact)"},
              {"partners", "P", "links that screened keeps for each bit (default 8)"},
          }};
}

ModelOptions read_model_options(const Arguments& arguments) {
  ModelOptions options;
  options.search = arguments.parsed("search", parse_search).value_or(options.search);
  options.partners = arguments.count("partners", 1, max_partners).value_or(options.partners);
  return options;
}

OptionGroup stop_flags() {
  return {"Stop rules",
          {
              {"target", "F", "stop at this fitness or better (default: the known optimum)"},
              {"max-generations", "G", "stop after this many generations"},
              {"max-evaluations", "E", "stop without passing this many evaluations"},
              {"max-seconds", "S", "stop after this many seconds"},
          }};
}

StopRules read_stop_rules(const Arguments& arguments) {
  return {.target = arguments.real("target"),
          .max_generations = arguments.count<std::uint64_t>("max-generations"),
          .max_evaluations = arguments.count<std::uint64_t>("max-evaluations", 1),
          .max_seconds = arguments.real("max-seconds", 0),
          .interrupt = &interrupt_flag()};
}

OptionGroup run_flags() {
  OptionGroup group{
      "ECGA",
      {
          {"population", "N",
           "strings in a population (default: by a rule, and doubled whenever a run converges "
           "short of its target)"},
          {"tournament", "S", "strings in a tournament (default 16)"},
          {"crossover", "P", "share of the winners that is shuffled, 0 to 1 (default 1)"},
      }};
  const std::vector<Option> search = search_flags().options;
  group.options.insert(group.options.end(), search.begin(), search.end());
  return group;
}

RunOptions read_run_options(const Arguments& arguments) {
  RunOptions options;
  options.population = arguments.count("population", 1, max_population);
  options.tournament =
      arguments.count("tournament", 1, max_population).value_or(options.tournament);
  options.crossover = arguments.real("crossover", 0, 1).value_or(options.crossover);
  options.model = read_model_options(arguments);
  options.stop = read_stop_rules(arguments);
  options.seed = read_seed(arguments);
  return options;
}

OptionGroup without(OptionGroup group, const std::vector<std::string_view>& names) {
  std::erase_if(group.options,
                [&](const Option& option) { return std::ranges::count(names, option.name) > 0; });
  return group;
}

}  // namespace ecga::cli
