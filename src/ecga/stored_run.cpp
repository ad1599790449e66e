#include "ecga/stored_run.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ecga/error.hpp>
#include <nlohmann/json.hpp>
#include <optional>
#include <type_traits>
#include <utility>

#include "core/checkpoint_file.hpp"

namespace ecga {
namespace {

using Json = nlohmann::json;

/// A change to these fields, or to the strings that a recipe stands for, needs a new version.
constexpr CheckpointFormat format{.kind = "run", .version = 1};

/// The one list of what is stored, for writing and reading alike.
template <class Run, class Visit>
void visit_fields(Run& run, Visit visit) {
  visit("problem.name", run.problem.name);
  visit("problem.length", run.problem.length);
  visit("problem.sense", run.problem.sense);

  auto& options = run.options;
  visit("options.population", options.population);
  visit("options.tournament", options.tournament);
  visit("options.crossover", options.crossover);
  visit("options.search", options.model.search);
  visit("options.partners", options.model.partners);
  visit("options.seed", options.seed);
  visit("stop.target", options.stop.target);
  visit("stop.max_generations", options.stop.max_generations);
  visit("stop.max_evaluations", options.stop.max_evaluations);
  visit("stop.max_seconds", options.stop.max_seconds);
  visit("saving.seconds", run.saving.seconds);
  visit("saving.notes", run.saving.notes);

  auto& progress = run.state.progress;
  visit("progress.seed", progress.seed);
  visit("progress.population", progress.population);
  visit("progress.restarts", progress.restarts);
  visit("progress.generations", progress.generations);
  visit("progress.evaluations", progress.evaluations);
  visit("progress.best_fitness", progress.best_fitness);
  visit("progress.best_solution", progress.best_solution);
  visit("progress.population_best", progress.population_best);
  visit("progress.groups", progress.model.groups);
  visit("progress.cost", progress.model.cost);
  visit("progress.seconds", progress.seconds);
  visit("progress.select_seconds", progress.phases.select);
  visit("progress.model_seconds", progress.phases.model);
  visit("progress.sample_seconds", progress.phases.sample);
  visit("state.best_score", run.state.best_score);
  visit("state.attempt_best", run.state.attempt_best);
  visit("state.stalled", run.state.stalled);
  visit("state.converged", run.state.converged);

  auto& recipe = run.state.recipe;
  visit("recipe.seed", recipe.seed);
  visit("recipe.epoch", recipe.epoch);
  visit("recipe.population", recipe.population);
  visit("recipe.shuffled", recipe.shuffled);
  visit("recipe.variables", recipe.groups.items);
  visit("recipe.group_starts", recipe.groups.starts);
  visit("recipe.patterns", recipe.tables.items);
  visit("recipe.table_starts", recipe.tables.starts);
}

template <class T>
Json encode(const T& value) {
  return value;
}
template <class T>
void decode(const Json& json, T& value) {
  json.get_to(value);
}

template <class T>
Json encode(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
template <class T>
void decode(const Json& json, std::optional<T>& value) {
  value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
}

// By name, so that the enumerations may change their order.
Json encode(Search search) { return to_string(search); }
void decode(const Json& json, Search& search) { search = parse_search(json.get<std::string>()); }

Json encode(Sense sense) { return sense == Sense::maximize ? "max" : "min"; }
void decode(const Json& json, Sense& sense) {
  sense = json == "max" ? Sense::maximize : Sense::minimize;
}

Json encode(const std::vector<PatternCount>& patterns) {
  Json json = Json::array();
  for (const auto& [pattern, count] : patterns) {
    json.push_back({pattern, count});
  }
  return json;
}
void decode(const Json& json, std::vector<PatternCount>& patterns) {
  for (const Json& pair : json) {
    patterns.push_back({.pattern = pair.at(0), .count = pair.at(1)});
  }
}

template <class T>
bool has_whole_lists(const Ragged<T>& lists) {
  return !lists.starts.empty() && lists.starts.front() == 0 &&
         lists.starts.back() == lists.items.size() &&
         std::ranges::adjacent_find(lists.starts, std::greater_equal()) == lists.starts.end();
}

bool is_partition(std::vector<std::uint32_t> variables, std::uint32_t length) {
  std::ranges::sort(variables);
  return variables.size() == length && variables.back() == length - 1 &&
         std::ranges::adjacent_find(variables) == variables.end();
}

bool fits_group(std::span<const PatternCount> table, std::size_t bits, std::uint32_t strings) {
  std::uint64_t sum = 0;
  for (const auto& [pattern, count] : table) {
    if (count == 0 || std::cmp_greater(std::bit_width(pattern), bits)) {
      return false;
    }
    sum += count;
  }
  return bits < 32 && sum == strings;
}

/// The invariants that recipe.hpp states, which the back ends index by unchecked.
bool is_valid(const Recipe& recipe, std::uint32_t length) {
  const BitSets& groups = recipe.groups;
  const Tables& tables = recipe.tables;
  const std::uint32_t shuffled = recipe.shuffled;
  if (!has_whole_lists(groups) || shuffled > recipe.population ||
      tables.starts.size() != groups.starts.size()) {
    return false;
  }
  if (recipe.is_random()) {
    return true;
  }
  if (!is_partition(groups.items, length)) {
    return false;
  }
  if (shuffled == 0) {
    return tables.items.empty() && std::ranges::max(tables.starts) == 0;
  }
  if (!has_whole_lists(tables)) {
    return false;
  }
  for (std::size_t g = 0; g < groups.size(); ++g) {
    if (!fits_group(tables[g], groups[g].size(), shuffled)) {
      return false;
    }
  }
  return true;
}

bool is_consistent(const StoredRun& run) {
  const Progress& progress = run.state.progress;
  return run.problem.length > 0 && progress.best_solution.size() == run.problem.length &&
         run.options.seed == progress.seed && run.state.recipe.population == progress.population &&
         run.options.population.value_or(progress.population) == progress.population &&
         is_valid(run.state.recipe, run.problem.length);
}

std::string_view bytes_of(const BitView& strings) {
  return {reinterpret_cast<const char*>(strings.words),
          strings.stride * strings.length * sizeof(std::uint64_t)};
}

}  // namespace

void write_stored_run(const StoredRun& run) {
  Json json;
  visit_fields(run, [&](const char* name, const auto& value) { json[name] = encode(value); });
  // CBOR, because JSON text holds neither infinite fitness nor names that are not UTF-8.
  std::string state;
  Json::to_cbor(json, state);
  write_checkpoint_file(run.saving.path, format, state, bytes_of(run.copied.view()));
}

StoredRun read_stored_run(const std::filesystem::path& path) {
  const CheckpointFile file = read_checkpoint_file(path, format);
  StoredRun run{.saving = {.path = path}};
  try {
    const Json json = Json::from_cbor(file.state);
    visit_fields(run, [&](const char* name, auto& value) { decode(json.at(name), value); });
  } catch (const Json::exception&) {
    refuse_damaged(path, "a field is missing or unreadable");
  }
  if (!is_consistent(run)) {
    refuse_damaged(path, "its fields contradict each other");
  }

  const Recipe& recipe = run.state.recipe;
  const std::uint32_t copied = recipe.is_random() ? 0 : recipe.population - recipe.shuffled;
  const std::size_t words = (std::size_t{copied} + 63) / 64 * run.problem.length;
  if (file.bulk.size() != words * sizeof(std::uint64_t)) {
    refuse_damaged(path, "it has the wrong number of copied strings");
  }
  run.copied = BitMatrix(copied, run.problem.length);
  if (copied > 0) {
    std::memcpy(run.copied.slice(0), file.bulk.data(), file.bulk.size());
  }
  return run;
}

}  // namespace ecga
