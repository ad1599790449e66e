#include "cli/checkpoint_options.hpp"

#include <fmt/format.h>

#include <string>
#include <utility>

#include "cli/shared_options.hpp"
#include "core/files.hpp"

namespace ecga::cli {
namespace {

/// The flags that were given, over those that the checkpoint noted.
Arguments with_noted_flags(const Arguments& arguments, const CheckpointOptions& stored) {
  Arguments::Settings settings = arguments.settings();
  for (const auto& [name, text] : stored.notes) {
    settings.insert({name, {.text = text, .origin = quote_path(stored.path) + ": " + name}});
  }
  return Arguments(std::move(settings));
}

RunOptions resumed_options(const Arguments& arguments, const RunOptions& given, RunOptions stored) {
  const auto keep = [&](std::string_view name, bool same, const auto& value) {
    if (arguments.has(name) && !same) {
      arguments.fail(name, fmt::format("a resumed run cannot change it, and has {}", value));
    }
  };
  keep("seed", given.seed == stored.seed, stored.seed.value_or(0));
  keep("population", given.population == stored.population,
       stored.population ? fmt::to_string(*stored.population) : "the default, with restarts");
  keep("tournament", given.tournament == stored.tournament, stored.tournament);
  keep("crossover", given.crossover == stored.crossover, stored.crossover);
  keep("search", given.model.search == stored.model.search, to_string(stored.model.search));
  keep("partners", given.model.partners == stored.model.partners, stored.model.partners);

  const auto prefer = [](const auto& first, const auto& second) { return first ? first : second; };
  stored.stop = {.target = prefer(given.stop.target, stored.stop.target),
                 .max_generations = prefer(given.stop.max_generations, stored.stop.max_generations),
                 .max_evaluations = prefer(given.stop.max_evaluations, stored.stop.max_evaluations),
                 .max_seconds = prefer(given.stop.max_seconds, stored.stop.max_seconds),
                 .interrupt = given.stop.interrupt};
  return stored;
}

}  // namespace

OptionGroup checkpoint_flags() {
  return {
      "Checkpoints",
      {
          {"checkpoint", "FILE", "save the run on a timer, on Ctrl-C and SIGTERM, and at its end"},
          {"checkpoint-seconds", "S", "time between saves; 0: every generation (default 60)"},
          {"resume", "FILE",
           "go on with a saved run, and keep saving it; needs no other flag, and takes new "
           "stop rules"},
      }};
}

CheckpointedRun read_checkpointed_run(const Arguments& arguments) {
  CheckpointedRun run{.problem = arguments, .options = read_run_options(arguments)};
  CheckpointOptions saving;
  if (const std::optional<std::string> path = arguments.text("resume")) {
    saving = run.from.emplace(*path).saving();
    run.problem = with_noted_flags(arguments, saving);
    run.options = resumed_options(arguments, run.options, run.from->options());
  }
  saving.path = arguments.text("checkpoint").value_or(saving.path);
  saving.seconds = arguments.real("checkpoint-seconds", 0).value_or(saving.seconds);
  for (const Option& option : problem_flags().options) {
    if (const std::optional<std::string> text = run.problem.text(option.name)) {
      saving.notes[std::string(option.name)] = *text;
    }
  }

  if (!saving.path.empty()) {
    run.saving = std::move(saving);
  } else if (arguments.has("checkpoint-seconds")) {
    arguments.fail("checkpoint-seconds", "it needs --checkpoint FILE");
  }
  return run;
}

}  // namespace ecga::cli
