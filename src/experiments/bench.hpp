#pragma once

#include <cstdint>
#include <ecga/run.hpp>
#include <optional>
#include <vector>

#include "kernels/backend.hpp"

// Each benchmark throws Stopped when its options' interrupt is set, and InputError, before it
// allocates, for work that cannot fit in memory.
namespace ecga::bench {

/// Of repeated measurements.
struct Spread {
  double median = 0;
  double least = 0;
  double most = 0;
};

/// Of one or more values.
[[nodiscard]] Spread spread_of(std::vector<double> values);

struct CountingSize {
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
};

/// Large enough to keep the device busy, and done in about a second.
[[nodiscard]] CountingSize default_counting_size(const Engine& engine);

/// In 1-bit multiply-adds a second. On the CPU, of one core.
struct CountingTiming {
  CountingSize size;
  Spread achieved;
  Spread ceiling;
  Spread share;  ///< Achieved over the ceiling of the same repeat.
};

[[nodiscard]] CountingTiming time_counting(Engine& engine, CountingSize size, std::uint32_t repeats,
                                           const StopSignal& stop);

struct ModelTiming {
  Search search = Search::exact;
  Spread seconds;
  /// Of the tournaments before it, which also ready the winners for counting.
  Spread select_seconds;
  std::optional<Model> model{};  ///< Empty where the seconds are extrapolated.
};

/// Times the model of a run's first winners, each repeat from nothing. `options` has a seed.
[[nodiscard]] ModelTiming time_first_model(Engine& engine, const Problem& problem,
                                           const RunOptions& options, std::uint32_t repeats);

/// Times the reference search, on one core, as time_first_model() does. It spends about
/// `budget_seconds`, with fewer repeats if need be, and extrapolates if one is too many. Throws
/// std::logic_error if it finishes with another model than exact's.
[[nodiscard]] ModelTiming time_reference(Engine& engine, const Problem& problem,
                                         const RunOptions& options, std::uint32_t repeats,
                                         double budget_seconds);

/// The least that a search over all pairs of groups must do. Winners are taken to be distinct as
/// often as in a population without ties.
struct Floor {
  /// Indicator rows^2 / 2 x distinct winners, summed over the generations.
  double multiply_adds = 0;
  double seconds = 0;       ///< Those at the ceiling, which on the CPU is one core's x threads.
  std::uint64_t bytes = 0;  ///< The distinct winners, at a bit for each variable.
};

struct RunTiming {
  Search search = Search::exact;
  RunResult result;  ///< The same in every repeat, but for its times.
  Spread seconds;
  Spread select_seconds;
  Spread model_seconds;
  Spread sample_seconds;
  std::uint64_t peak_memory = 0;
  std::uint64_t predicted_memory = 0;
  std::optional<Floor> floor{};  ///< Empty for screened, which goes below it.
};

/// Times whole runs, on an engine of their own so that the peak memory is theirs. `options` has a
/// seed, and `ceiling` is as in CountingRate.
[[nodiscard]] RunTiming time_runs(const EngineOptions& engine_options, const Problem& problem,
                                  const RunOptions& options, std::uint32_t repeats, double ceiling);

}  // namespace ecga::bench
