#pragma once

#include <cstdint>
#include <ecga/run.hpp>
#include <functional>
#include <optional>
#include <vector>

namespace ecga {

/// Pairs of variables that share a group of a model, a true block, and both.
struct PairCounts {
  std::uint64_t in_model = 0;
  std::uint64_t in_blocks = 0;
  std::uint64_t in_both = 0;

  /// Empty when the model links no pair, and when no true pair is known.
  [[nodiscard]] std::optional<double> precision() const;
  /// Empty when no true pair is known.
  [[nodiscard]] std::optional<double> recall() const;

  PairCounts& operator+=(const PairCounts& other);
  bool operator==(const PairCounts&) const = default;
};

/// `groups` is a partition. `blocks` may overlap, and a pair in several of them counts once.
[[nodiscard]] PairCounts count_pairs(const Groups& groups, const Groups& blocks,
                                     std::uint32_t length);

/// One search's model of one generation's winners.
struct ComparedModel {
  std::uint32_t run = 0;  ///< From 1.
  std::uint64_t seed = 0;
  std::uint64_t generation = 0;
  Search search = Search::exact;
  double cost = 0;              ///< In bits.
  double cost_above_exact = 0;  ///< Negative where the search beats the exact one, which is greedy.
  std::uint32_t groups = 0;
  std::uint32_t blocks_found = 0;
  PairCounts pairs{};
  bool identical = false;  ///< To the exact model.
  double seconds = 0;
};

/// One search over all generations.
struct SearchSummary {
  Search search = Search::exact;
  std::uint64_t models = 0;
  std::uint64_t identical = 0;
  double cost_above_exact = 0;   ///< The mean.
  double most_blocks_found = 0;  ///< In a run's best generation; the mean over the runs.
  PairCounts pairs{};            ///< Summed.
  double seconds = 0;            ///< For one model; the mean.
};

struct CompareOptions {
  /// The runs whose winners are modelled. Their search is always the exact one, and they never
  /// restart. Their seed is the base of run_seed().
  RunOptions run{};
  std::vector<Search> searches{Search::exact, Search::gm, Search::screened};
  std::uint32_t runs = 1;
};

struct Comparison {
  std::uint64_t seed = 0;
  std::uint32_t population = 0;
  std::vector<Search> searches{};       ///< Exact, then the others, each once.
  std::vector<ComparedModel> models{};  ///< By run, generation and search. Generations are whole.
  bool interrupted = false;

  [[nodiscard]] SearchSummary summary(Search search) const;
};

/// Throws InputError for options that make no run, and for a search that cannot fit in memory.
void check_comparison(const Engine& engine, const Problem& problem, const CompareOptions& options);

/// Gives every search the winners of each generation of ECGA, and `on_generation` the last of their
/// models. Throws InputError as check_comparison() does.
[[nodiscard]] Comparison compare_models(
    Engine& engine, const Problem& problem, const CompareOptions& options,
    const std::function<void(const ComparedModel&)>& on_generation = {});

}  // namespace ecga
