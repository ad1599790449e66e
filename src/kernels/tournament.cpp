#include "kernels/tournament.hpp"

#include <cmath>

namespace ecga {

std::vector<Permutation> Tournament::permutations(std::uint32_t population) const {
  const RandomStream stream{.seed = seed, .epoch = epoch, .purpose = Purpose::tournament};
  std::vector<Permutation> result;
  result.reserve(size);
  for (std::uint32_t i = 0; i < size; ++i) {
    result.emplace_back(population, stream, i);
  }
  return result;
}

double distinct_share(std::uint32_t tournament_size) {
  // A string at quantile q plays s times, and wins each with probability q^(s - 1).
  constexpr int steps = 256;
  const double s = tournament_size;
  double share = 0;
  for (int i = 0; i < steps; ++i) {
    share += 1 - std::pow(1 - std::pow((i + 0.5) / steps, s - 1), s);
  }
  return share / steps;
}

}  // namespace ecga
