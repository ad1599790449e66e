// The entries of ECGA and hBOA in the registry: their help, and what their commands tell of a run.

#include <fmt/format.h>

#include <algorithm>

#include "core/plural.hpp"
#include "ecga/boa_run.hpp"
#include "ecga/ecga_run.hpp"
#include "loop/entry.hpp"

namespace ecga {
namespace {

const Evolution& as_evolution(const Optimiser& optimiser) {
  return dynamic_cast<const Evolution&>(optimiser);
}

std::string population_text(const RunProgress& progress) {
  const std::string size = format_count(progress.population);
  return progress.restarts == 0
             ? size
             : fmt::format("{}, after {}", size, counted(progress.restarts, "restart"));
}

std::string search_text(const RunOptions& options) {
  return fmt::format(
      "{}{}", options.linkage ? to_string(options.model.search) : "none (linkage off)",
      options.local_search == LocalSearch::blocks ? ", with block-wise mutation" : "");
}

std::string time_text(const RunProgress& progress) {
  const auto part = [&](double seconds) {
    return fmt::format("{} ({:.0f}%)", format_seconds(seconds),
                       100 * seconds / std::max(progress.seconds, 1e-9));
  };
  return fmt::format("{}: select {}, model {}, sample and evaluate {}",
                     format_seconds(progress.seconds), part(progress.phases.select),
                     part(progress.phases.model), part(progress.phases.sample));
}

std::string status_text(const Optimiser& optimiser) {
  const Groups& groups = as_evolution(optimiser).standing().model.groups;
  const Groups blocks = optimiser.goal().problem->true_groups();
  return blocks.empty() ? fmt::format("groups {}", groups.size())
                        : fmt::format("blocks {}/{}", blocks_found(groups, blocks), blocks.size());
}

std::string restart_note(const Optimiser& optimiser) {
  const RunProgress& progress = as_evolution(optimiser).standing();
  const bool has_target = optimiser.rules().target || optimiser.goal().optimum;
  return !as_evolution(optimiser).has_model() && progress.restarts > 0
             ? fmt::format("converged or stalled{}; starting again with population {}",
                           has_target ? " short of the target" : "",
                           format_count(progress.population))
             : "";
}

/// `search` and `model` are the texts of those rows.
std::vector<TextRow> summary_rows(const Optimiser& optimiser, const std::string& search,
                                  const std::string& model) {
  const RunProgress& progress = as_evolution(optimiser).standing();
  const RunOptions& options = as_evolution(optimiser).options();
  std::vector<TextRow> rows{{"population", population_text(progress)},
                            {"search", search},
                            {"last model", model},
                            {"time", time_text(progress)}};
  if (options.replacement == Replacement::rtr) {
    const std::uint32_t window = as_evolution(optimiser).window();
    rows.push_back({"replacement", "rtr, with a window of " + format_count(window)});
  } else if (options.survivors > 0) {
    rows.push_back({"replacement", "full, but for " + counted(options.survivors, "survivor")});
  }
  return rows;
}

std::vector<TextRow> ecga_rows(const Optimiser& optimiser) {
  const Evolution& run = as_evolution(optimiser);
  return summary_rows(run, search_text(run.options()),
                      groups_text(run.standing().model.groups, run.goal().problem->true_groups()));
}

std::string boa_status(const Optimiser& optimiser) {
  return "leaves " + format_count(as_evolution(optimiser).standing().network.leaves());
}

std::vector<TextRow> boa_rows(const Optimiser& optimiser) {
  const auto& run = dynamic_cast<const BoaRun&>(optimiser);
  const Network& network = run.standing().network;
  std::uint64_t edges = 0;
  for (const auto& parents : parents_of(network)) {
    edges += parents.size();
  }
  return summary_rows(
      run, fmt::format("greedy, with a penalty of {:.1f} bits for each leaf", run.penalty()),
      run.has_model() ? fmt::format("a network of {} and {} leaves", counted(edges, "edge"),
                                    format_count(network.leaves()))
                      : "none");
}

}  // namespace

OptimiserEntry run_entry() {
  return {
      .name = EcgaRun::checkpoint_format.kind,
      .builder = builder_of<EcgaRun>,
      .summary = "Solve a problem with ECGA",
      .details = "With no options it solves the 550-bit order-5 trap.",
      .examples = {"ecga run --problem trap --order 5 --length 550",
                   "ecga run --length 1000 --layout shuffled --search gm --seed 1 --json",
                   "ecga run --length 2000 --search screened --local-search blocks",
                   "ecga run --problem folded-trap --length 60 --replacement rtr",
                   "ecga run --length 90 --order 3 --values 4", "ecga run --file instance.cnf.xz",
                   "ecga run --fitness mine.cpp --length 200",
                   "ecga run --length 2000 --checkpoint run.ckpt", "ecga run --resume run.ckpt"},
      .status = status_text,
      .note = restart_note,
      .rows = ecga_rows,
      .plain_seconds = 0,
      .has_population = true,
      .has_tables = true};
}

OptimiserEntry boa_entry() {
  return {.name = BoaRun::checkpoint_format.kind,
          .builder = builder_of<BoaRun>,
          .summary = "Solve a problem with hBOA, which learns a Bayesian network",
          .details =
              "It suits problems whose blocks overlap, or are made of smaller blocks.\nWith no "
              "target, the population doubles until a limit, or until that finds nothing better.",
          .examples = {"ecga boa --problem hiff --length 256",
                       "ecga boa --problem cyclic-trap --length 200 --population 20000 --json",
                       "ecga boa --fitness mine.cpp --length 100 --checkpoint boa.ckpt"},
          .status = boa_status,
          .note = restart_note,
          .rows = boa_rows,
          .has_population = true,
          .has_tables = true};
}

}  // namespace ecga
