#include "experiments/problem_choice.hpp"

#include <ecga/compiled.hpp>
#include <nlohmann/json.hpp>

#include "experiments/setting.hpp"

namespace ecga {

ProblemFile make_problem(const ProblemChoice& choice) {
  if (!choice.file.empty()) {
    return read_problem(choice.file, choice.options);
  }
  if (!choice.fitness.empty()) {
    return {.problem = compile_problem(choice.fitness, choice.suite.length,
                                       choice.options.sense.value_or(Sense::maximize))};
  }
  return {.problem = make_suite_problem(choice.suite)};
}

Json problem_fields(const ProblemChoice& choice) {
  const std::filesystem::path& path = choice.file.empty() ? choice.fitness : choice.file;
  const SuiteOptions& suite = choice.suite;
  Json fields;
  fields["problem"] = path.empty() ? suite.problem : path.filename().string();
  fields["order"] = path.empty() && takes_order(suite.problem) ? Json(suite.order) : Json();
  fields["layout"] = path.empty() ? Json(to_string(suite.layout)) : Json();
  return fields;
}

}  // namespace ecga
