#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/backend.hpp"
#include "samples.hpp"

// Each check holds a back end against the oracle, and reports the first difference.
namespace ecga::testing {

/// Samples, and checks the strings, their hash and the fittest. Returns the population.
BitMatrix check_sample(Backend& backend, const Problem& problem, const Recipe& recipe,
                       const BitMatrix& copied = {});

/// Selects from `population`, which is the present one, and checks the winners. Returns them.
BitMatrix check_select(Backend& backend, const Problem& problem, const BitMatrix& population,
                       std::uint32_t tournament_size);

void check_tables(const Tables& tables, const BitMatrix& rows, const BitSets& sets);

/// Tables and entropies of sets of every size that is allowed.
void check_sets(Counter& counter, const BitMatrix& winners, Random& random);

/// Returns the links that there should be.
std::vector<Link> check_links(Counter& counter, const BitMatrix& winners, const Cover& cover);

/// Sets bars and vetoes on, just above and far from the gains of `links`.
void raise_bars(Cover& cover, std::span<const Link> links, Random& random);

void check_partners(Counter& counter, const BitMatrix& winners, std::uint32_t count);

/// Every function of the Counter. Returns how many links it compared.
std::size_t check_counter(Counter& counter, const BitMatrix& winners, Random& random);

/// A random population, its winners, a population from a model, and the winners of that with all
/// their counts. Returns how many links it compared.
std::size_t check_generations(Backend& backend, const Problem& problem, const Workload& workload);

}  // namespace ecga::testing
