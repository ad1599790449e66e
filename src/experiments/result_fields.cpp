#include "experiments/result_fields.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kernels/backend.hpp"

namespace ecga {
namespace {

void add_times(Json& fields, const Progress& progress) {
  fields["seconds"] = progress.seconds;
  fields["select_seconds"] = progress.phases.select;
  fields["model_seconds"] = progress.phases.model;
  fields["sample_seconds"] = progress.phases.sample;
}

void add_blocks(Json& fields, const Groups& groups, const Groups& blocks) {
  fields["blocks"] = blocks.empty() ? Json() : Json(blocks.size());
  fields["blocks_found"] = blocks.empty() ? Json() : Json(blocks_found(groups, blocks));
}

}  // namespace

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json engine_fields(const Engine& engine) {
  Json fields;
  fields["backend"] = to_string(engine.device().backend);
  fields["device"] = engine.device().name;
  fields["kernel"] = engine.kernel();
  fields["threads"] = engine.threads();
  return fields;
}

Json result_fields(const Engine& engine, const Problem& problem, const RunOptions& options,
                   const RunResult& result) {
  Json fields;
  fields["schema"] = json_schema;
  fields["problem"] = problem.name();
  fields["length"] = problem.length();
  fields["sense"] = problem.sense() == Sense::maximize ? "max" : "min";
  fields["search"] = to_string(options.model.search);
  fields["population"] = result.population;
  fields["tournament"] = options.tournament;
  fields["crossover"] = options.crossover;
  fields["seed"] = result.seed;
  fields["solved"] = result.solved ? Json(*result.solved) : Json();
  fields["stop_reason"] = to_string(result.stop_reason);
  fields["best_fitness"] = result.best_fitness;
  fields["generations"] = result.generations;
  fields["evaluations"] = result.evaluations;
  fields["restarts"] = result.restarts;
  add_blocks(fields, result.model.groups, problem.true_groups());
  add_times(fields, result);
  fields["startup_seconds"] = engine.startup_seconds();
  fields["peak_memory_bytes"] = engine.backend().memory_peak();
  fields.update(engine_fields(engine));
  // Text, since many JSON and CSV readers round integers past 2^53.
  fields["population_hash"] = fmt::format("0x{:016x}", result.population_hash);
  fields["best_solution"] = result.best_solution;
  fields["groups"] = result.model.groups;
  return fields;
}

Json progress_fields(const Progress& progress, const Groups& blocks) {
  Json fields;
  fields["schema"] = json_schema;
  fields["generation"] = progress.generations;
  fields["population"] = progress.population;
  fields["restarts"] = progress.restarts;
  fields["evaluations"] = progress.evaluations;
  fields["best_fitness"] = progress.best_fitness;
  fields["population_best"] = progress.population_best;
  add_blocks(fields, progress.model.groups, blocks);
  add_times(fields, progress);
  fields["cost"] = progress.model.groups.empty() ? Json() : Json(progress.model.cost);
  fields["groups"] = progress.model.groups;
  return fields;
}

}  // namespace ecga
