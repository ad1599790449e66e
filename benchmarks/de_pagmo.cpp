// Times differential evolution against pagmo's, on one core and on the published case. Prints a
// JSON line for each, which de.py reads.
#include <fmt/core.h>

#include <ecga/de.hpp>
#include <ecga/function_problem.hpp>
#include <numeric>
#include <pagmo/algorithms/de.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problem.hpp>

#include "benchmarks/pagmo_main.hpp"

namespace {

constexpr std::uint32_t dimension = 101;
constexpr std::uint32_t population = 100;
constexpr std::uint32_t evaluations = 100'000;

template <class Vector>
double sphere(const Vector& x) {
  return std::transform_reduce(x.begin(), x.end(), x.begin(), 0.0);
}

struct PagmoSphere {
  [[nodiscard]] pagmo::vector_double fitness(const pagmo::vector_double& x) const {
    return {sphere(x)};
  }
  [[nodiscard]] std::pair<pagmo::vector_double, pagmo::vector_double> get_bounds() const {
    return {pagmo::vector_double(dimension, -100), pagmo::vector_double(dimension, 100)};
  }
};

double run_pagmo(unsigned seed) {
  constexpr unsigned rand_1_bin = 7;
  const pagmo::de algorithm((evaluations / population) - 1, 0.5, 0.9, rand_1_bin, 0, 0, seed);
  const pagmo::population first(pagmo::problem(PagmoSphere{}), population, seed);
  return algorithm.evolve(first).champion_f().front();
}

template <class Run>
void report(const char* name, const Run& run) {
  const double start = cpu_seconds();
  const double best = run();
  fmt::print("{{\"name\": \"{}\", \"cpu_seconds\": {}, \"best_fitness\": {}}}\n", name,
             cpu_seconds() - start, best);
}

}  // namespace

bool compare_with_pagmo() {
  ecga::Engine engine({.backend = ecga::BackendKind::cpu, .threads = 1});
  const ecga::RealFunctionProblem function(dimension, [](ecga::Reals x) { return sphere(x); },
                                           {.thread_safe = true});
  const auto built_in = ecga::make_real_problem("sphere", dimension);
  // In turns, so that a change in the machine's speed falls on all alike.
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const ecga::DeOptions options{.bounds = {{-100, 100}},
                                  .population = population,
                                  .stop = {.max_evaluations = evaluations},
                                  .seed = seed};
    report("pagmo", [&] { return run_pagmo(seed); });
    report("ecga, built in", [&] { return ecga::de(engine, *built_in, options).best_fitness; });
    report("ecga, a function", [&] { return ecga::de(engine, function, options).best_fitness; });
  }
  return true;
}
