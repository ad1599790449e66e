#include "experiments/history.hpp"

#include <string>

#include "kernels/recipe.hpp"

namespace ecga {
namespace {

/// A run evaluates whole populations, so its first string is made again from the seed.
double first_fitness(const Problem& problem, std::uint64_t seed) {
  Recipe recipe;
  recipe.seed = seed;
  std::string first(problem.length(), '0');
  RandomBlock bits{};
  for (std::uint32_t v = 0; v < problem.length(); ++v) {
    if (v % 128 == 0) {
      bits = recipe.random_bits(0, v / 128);
    }
    first[v] = ((bits.at(v / 32 % 4) >> (v % 32)) & 1U) != 0 ? '1' : '0';
  }
  return evaluate(problem, first);
}

}  // namespace

Observer record_history(const Problem& problem, History& history) {
  history.clear();
  return [&problem, &history](const Progress& progress) {
    if (history.empty()) {
      history.emplace_back(1, first_fitness(problem, progress.seed));
    }
    if (progress.best_fitness != history.back().second) {
      history.emplace_back(progress.evaluations, progress.best_fitness);
    }
    return Verdict::proceed;
  };
}

}  // namespace ecga
