#pragma once

#include <cstdint>
#include <ecga/run.hpp>
#include <utility>
#include <vector>

namespace ecga {

/// Evaluations so far and the best fitness: at a run's first evaluation, and then after each
/// population that improved on it.
using History = std::vector<std::pair<std::uint64_t, double>>;

/// Records one run from its start, in place of what `history` held. The problem and the history
/// must outlive the observer.
[[nodiscard]] Observer record_history(const Problem& problem, History& history);

}  // namespace ecga
