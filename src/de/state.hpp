#pragma once

#include <cstddef>
#include <cstdint>
#include <ecga/de.hpp>

#include "core/host_device.hpp"

// What differential evolution keeps in memory, alike on every back end.
namespace ecga::differential {

/// The pairs of Controls that SHADE remembers.
inline constexpr std::uint32_t history_size = 100;

/// False for NaN.
ECGA_HOST_DEVICE inline bool holds(Interval bounds, double x) {
  const bool above = x >= bounds.lower;
  const bool below = x <= bounds.upper;
  return above && below;
}

struct Controls {
  double weight;  ///< F.
  double rate;    ///< CR.
};

/// What SHADE learns from one trial.
struct Attempt {
  Controls controls;
  double gain;  ///< By how much it beat its target. 0 if it did not, or by no finite amount.
};

/// All zero before the first population. Checkpoints hold its bytes.
struct RunState {
  std::uint64_t populations;  ///< Evaluated so far: the generations, and one.
  double best;
  double worst;
  double mark;              ///< The best value when it last fell by a step that counts,
  std::uint64_t marked_at;  ///< and the generation of that.
  std::uint32_t best_index;
  std::uint32_t lessons;  ///< Updates of the history.
};

/// What all runs share.
struct Setup {
  std::uint64_t seed = 0;
  std::uint32_t runs = 0;
  std::uint32_t population = 0;
  std::uint32_t dimension = 0;
  Strategy strategy = Strategy::rand_1_bin;
  Controls controls{};
  const Interval* bounds = nullptr;  ///< One for each coordinate, on the back end.
  Interval safe{};                   ///< What lies here is within the bounds of every coordinate.
  double target = 0;                 ///< NaN where there is none.
  bool unlimited = false;            ///< No limit will end the runs.

  [[nodiscard]] ECGA_HOST_DEVICE bool adapts() const { return strategy == Strategy::shade; }
  /// The numbers in one population.
  [[nodiscard]] ECGA_HOST_DEVICE std::size_t numbers() const {
    return std::size_t{population} * dimension;
  }
  /// Runs differ in the upper word of the stream's key, so that nearby seeds share none.
  [[nodiscard]] ECGA_HOST_DEVICE std::uint64_t seed_of(std::uint32_t run) const {
    return seed ^ (std::uint64_t{run} << 32U);
  }
};

/// The arrays of one run, or of all runs one after another. Vectors lie one after another too.
struct Arrays {
  std::uint64_t seed = 0;  ///< Of the one run.

  // What a checkpoint holds, in this order.
  double* vectors = nullptr;
  double* archive = nullptr;  ///< SHADE: a population of vectors that were replaced.
  double* values = nullptr;
  Controls* history = nullptr;  ///< SHADE.
  RunState* state = nullptr;

  // Scratch for one generation. Runs take slots in it, so that the trials of those that go on lie
  // together, as a problem wants them.
  double* trials = nullptr;
  double* trial_values = nullptr;
  Attempt* attempts = nullptr;     ///< SHADE.
  std::uint32_t* order = nullptr;  ///< SHADE: the best vectors, best first.

  [[nodiscard]] ECGA_HOST_DEVICE Arrays of_run(const Setup& setup, std::uint32_t run,
                                               std::size_t slot) const {
    const std::size_t adapts = setup.adapts() ? 1 : 0;
    return {.seed = setup.seed_of(run),
            .vectors = vectors + (run * setup.numbers()),
            .archive = archive + (adapts * run * setup.numbers()),
            .values = values + (std::size_t{run} * setup.population),
            .history = history + (adapts * run * history_size),
            .state = state + run,
            .trials = trials + (slot * setup.numbers()),
            .trial_values = trial_values + (slot * setup.population),
            .attempts = attempts + (adapts * slot * setup.population),
            .order = order + (adapts * slot * setup.population)};
  }
};

/// Where the Arrays of all runs lie in one block of memory, in bytes. The vectors come first.
struct Offsets {
  explicit Offsets(const Setup& setup) {
    const std::size_t vectors = std::size_t{setup.runs} * setup.population;
    const std::size_t numbers = setup.runs * setup.numbers();
    const std::size_t adapts = setup.adapts() ? 1 : 0;
    archive = numbers * sizeof(double);
    values = archive + (adapts * numbers * sizeof(double));
    history = values + (vectors * sizeof(double));
    state = history + (adapts * setup.runs * history_size * sizeof(Controls));
    saved_end = state + (setup.runs * sizeof(RunState));
    trials = round_up(saved_end, 256);
    trial_values = trials + (numbers * sizeof(double));
    attempts = trial_values + (vectors * sizeof(double));
    order = attempts + (adapts * vectors * sizeof(Attempt));
    end = order + (adapts * vectors * sizeof(std::uint32_t));
  }

  [[nodiscard]] Arrays in(std::byte* block) const {
    return {.vectors = reinterpret_cast<double*>(block),
            .archive = reinterpret_cast<double*>(block + archive),
            .values = reinterpret_cast<double*>(block + values),
            .history = reinterpret_cast<Controls*>(block + history),
            .state = reinterpret_cast<RunState*>(block + state),
            .trials = reinterpret_cast<double*>(block + trials),
            .trial_values = reinterpret_cast<double*>(block + trial_values),
            .attempts = reinterpret_cast<Attempt*>(block + attempts),
            .order = reinterpret_cast<std::uint32_t*>(block + order)};
  }

  std::size_t archive, values, history, state, saved_end;
  std::size_t trials, trial_values, attempts, order, end;
};

}  // namespace ecga::differential
