#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "solve/clauses/clause_search.hpp"
#include "solve/evaluation/evaluator.hpp"
#include "solve/noise/race.hpp"
#include "solve/solve_run.hpp"
#include "solve/terms/term_search.hpp"
#include "solve/walk/walk.hpp"

namespace ecga {

/// The methods of a run, which commit a generation, roll it back and are stored together.
struct SolveRun::Search {
  Search(DeviceContext& device, const Goal& goal, const StopRules& rules, SolveProgress& progress,
         const solving::MemoryShares& memory, const SolveOptions& options,
         const TermInstance* maxsat)
      : evaluator(device, goal, rules, progress, memory, options), on_terms(memory.terms) {
    context.memory = memory;
    context.race = has_noise(options) ? &race : nullptr;
    if (!progress.grey_box) {
      context.walk = &walk;
      evaluator.companion = std::bind_front(&solving::Walk::accompany, &walk);
    }
    if (maxsat != nullptr) {
      context.clause_search = &on_clauses.emplace(context, *maxsat, options);
      solving::add_clause_methods(context, on_clauses->scheduler());
    } else {
      solving::add_methods(context, on_scores, on_terms.scheduler());
    }
  }

  void commit() {
    const bool has_won = race.commit();
    const bool improved = evaluator.commit() || has_won;
    walk.commit();
    on_terms.commit(improved);
    on_scores.commit(improved);
    if (on_clauses) {
      on_clauses->scheduler().commit(improved);
    }
  }

  void roll_back_methods() {
    race.roll_back();
    walk.roll_back();
    on_terms.roll_back();
    on_scores.roll_back();
  }

  void keep(solving::Sections sections) {
    sections.keep({"run"}, [&](solving::Archive& archive) { archive(context.has_proof); });
    sections.keep({"starts"}, [&](solving::Archive& archive) {
      archive(starts);
      solving::Archive::require(std::ranges::all_of(
          starts, [&](const String& start) { return evaluator.space().holds(start); }));
    });
    evaluator.keep(sections);
    if (on_clauses) {
      return;  // They start afresh from the best string, as a SAT solver cannot be stored.
    }
    race.keep(sections);
    walk.keep(sections);
    on_terms.keep(sections, static_cast<std::uint32_t>(evaluator.space().free().size()));
    on_scores.keep(sections);
  }

  solving::Evaluator evaluator;
  solving::TermSearch on_terms;
  solving::Context context{.evaluator = evaluator, .term_search = on_terms};
  solving::Race race{evaluator};
  solving::Walk walk{context};
  solving::Scheduler on_scores;
  std::optional<solving::ClauseSearch> on_clauses;
  std::vector<String> starts;  ///< The user's, until all are scored.
};

}  // namespace ecga
