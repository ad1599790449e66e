#include "cli/problem_options.hpp"

#include <fmt/format.h>

#include "cli/output.hpp"
#include "core/names.hpp"

namespace ecga::cli {
namespace {

std::string parse_problem(std::string_view name) {
  const std::vector<std::string> names = suite_names();
  const std::vector<std::string_view> choices(names.begin(), names.end());
  return names.at(index_of_name("problem", name, choices));
}

SuiteOptions read_suite_options(const Arguments& arguments) {
  SuiteOptions options;
  options.problem = arguments.parsed("problem", parse_problem).value_or(options.problem);
  options.length = arguments.count("length", 1, max_length).value_or(options.length);
  options.order = arguments.count("order", 1, max_length).value_or(options.order);
  options.layout = arguments.parsed("layout", parse_layout).value_or(options.layout);
  options.instance_seed =
      arguments.count<std::uint64_t>("instance-seed").value_or(options.instance_seed);
  return options;
}

std::optional<Sense> read_sense(const Arguments& arguments) {
  if (arguments.flag("maximize") && arguments.flag("minimize")) {
    arguments.fail("minimize", "it contradicts --maximize");
  }
  if (arguments.flag("minimize")) {
    return Sense::minimize;
  }
  return arguments.flag("maximize") ? std::optional(Sense::maximize) : std::nullopt;
}

}  // namespace

void refuse(const Arguments& arguments, std::initializer_list<std::string_view> names,
            std::string_view cause) {
  for (const std::string_view name : names) {
    if (arguments.has(name)) {
      arguments.fail(name, cause);
    }
  }
}

OptionGroup problem_flags() {
  static const std::string names = fmt::format("{} (default trap)", fmt::join(suite_names(), ", "));
  return {
      "Problem",
      {
          {"problem", "NAME", names},
          {"length", "L", "bits in a string (default 550)"},
          {"order", "K", "bits in a block of trap, cyclic-trap, scaled-trap and nk (default 5)"},
          {"layout", "NAME", "tight, spread or shuffled (default tight)"},
          {"instance-seed", "S", "chooses the shuffled layout, and a random instance (default 1)"},
          {"file", "PATH", "a problem file, which may be compressed by gzip or xz"},
          {"format", "NAME",
           "cnf, wcnf, maxcut, orlib, qubo, nk or spin (default: by content or extension)"},
          {"instance", "I", "which instance of an OR-Library file, from 1 (default 1)"},
          {"fitness", "SOURCE", "a C++ file that defines fitness(ecga::Bits); needs --length"},
          {"maximize", "", "maximise the fitness of --file or --fitness"},
          {"minimize", "", "minimise it"},
      }};
}

ProblemChoice read_problem_choice(const Arguments& arguments) {
  if (arguments.has("file")) {
    refuse(arguments, {"problem", "fitness", "length", "order", "layout", "instance-seed"},
           "it does not go with --file, which gives the whole problem");
  } else if (arguments.has("fitness")) {
    refuse(arguments, {"problem", "format", "instance", "order", "layout", "instance-seed"},
           "it does not go with --fitness");
    if (!arguments.has("length")) {
      arguments.fail("fitness", "it needs --length, the number of bits");
    }
  } else {
    refuse(arguments, {"format", "instance"}, "it needs --file");
    refuse(arguments, {"maximize", "minimize"}, "it needs --file or --fitness");
  }
  for (const std::string_view name : {"file", "fitness"}) {
    if (arguments.text(name) == "") {
      arguments.fail(name, "the path is empty");
    }
  }
  return {.suite = read_suite_options(arguments),
          .file = arguments.text("file").value_or(""),
          .fitness = arguments.text("fitness").value_or(""),
          .options = {.format = arguments.parsed("format", parse_format),
                      .instance = arguments.count("instance", 1),
                      .sense = read_sense(arguments)}};
}

std::unique_ptr<Problem> load_problem(const ProblemChoice& choice) {
  ProblemFile made = make_problem(choice);
  for (const std::string& warning : made.warnings) {
    print_error(fmt::format("ecga: warning: {}\n", warning));
  }
  return std::move(made.problem);
}

std::string format_fitness(const Problem& problem, Score score) {
  if (problem.feasible(score) == false) {
    return "infeasible";
  }
  const std::optional<std::int64_t> exact = problem.exact_fitness(score);
  return exact ? fmt::to_string(*exact) : fmt::to_string(problem.fitness(score));
}

}  // namespace ecga::cli
