// Times the simple GA against pagmo's, on one core and on the same function: the sum of 1,024 bits.
// Exits with 1 if it is not twice as fast.
#include <fmt/format.h>

#include <ecga/function_problem.hpp>
#include <ecga/ga.hpp>
#include <ecga/suite.hpp>
#include <numeric>
#include <pagmo/algorithms/sga.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problem.hpp>

#include "benchmarks/pagmo_main.hpp"

namespace {

constexpr std::uint32_t length = 1024;
constexpr std::uint32_t population = 1024;
constexpr unsigned generations = 30;

struct PagmoOnemax {
  [[nodiscard]] pagmo::vector_double fitness(const pagmo::vector_double& x) const {
    return {-std::reduce(x.begin(), x.end())};
  }
  [[nodiscard]] std::pair<pagmo::vector_double, pagmo::vector_double> get_bounds() const {
    return {pagmo::vector_double(length, 0), pagmo::vector_double(length, 1)};
  }
  [[nodiscard]] std::size_t get_nix() const { return length; }
};

struct Timing {
  double rate = 0;  ///< Evaluations for each second of CPU time.
  double best = 0;
};

/// The first population is not timed.
Timing time_pagmo(bool uniform) {
  const pagmo::population first(pagmo::problem(PagmoOnemax{}), population, 1);
  // The rate of binomial crossover is for each gene. Mutation redraws a gene, so half of it flips.
  const pagmo::sga algorithm(generations, uniform ? 0.5 : 1, 1, 2.0 / length, 1, 2,
                             uniform ? "binomial" : "single", "uniform", "tournament", 1);
  const double start = cpu_seconds();
  const pagmo::population last = algorithm.evolve(first);
  const auto evaluations = static_cast<double>(last.get_problem().get_fevals() - population);
  return {.rate = evaluations / (cpu_seconds() - start), .best = -last.champion_f().front()};
}

Timing time_ecga(const ecga::Problem& problem, ecga::Recombination recombination) {
  constexpr std::uint64_t runs = 10;
  ecga::Engine engine({.backend = ecga::BackendKind::cpu, .threads = 1});
  Timing timing;
  const double start = cpu_seconds();
  for (std::uint64_t seed = 1; seed <= runs; ++seed) {
    const ecga::GaResult result = ecga::ga(engine, problem,
                                           {.population = population,
                                            .recombination = recombination,
                                            .stop = {.max_generations = generations},
                                            .seed = seed});
    timing.rate += static_cast<double>(result.evaluations);
    timing.best += result.best_fitness / runs;
  }
  timing.rate /= cpu_seconds() - start;
  return timing;
}

}  // namespace

bool compare_with_pagmo() {
  const ecga::FunctionProblem function(
      length, [](ecga::Bits x) -> double { return std::accumulate(x.begin(), x.end(), 0); },
      {.thread_safe = true});
  const auto built_in = ecga::make_suite_problem({.problem = "onemax", .length = length});
  bool met = true;
  fmt::print("{:10} {:20} {:>14} {:>7} {:>6}\n", "crossover", "", "evaluations/s", "ratio", "best");
  for (const auto recombination : {ecga::Recombination::uniform, ecga::Recombination::one_point}) {
    const Timing peer = time_pagmo(recombination == ecga::Recombination::uniform);
    const Timing own = time_ecga(function, recombination);
    for (const auto& [name, timing] : {std::pair{"pagmo", peer},
                                       {"ecga, a function", own},
                                       {"ecga, built in", time_ecga(*built_in, recombination)}}) {
      fmt::print("{:10} {:20} {:14.3g} {:7.1f} {:6.0f}\n", ecga::to_string(recombination), name,
                 timing.rate, timing.rate / peer.rate, timing.best);
    }
    met = met && own.rate >= 2 * peer.rate;
  }
  return met;
}
