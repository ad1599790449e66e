// Each operator against its definition, by seeded statistics.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <ecga/ga.hpp>
#include <limits>
#include <numeric>
#include <unordered_map>

#include "ga/recorder.hpp"
#include "ga/variation.hpp"
#include "support/engines.hpp"

namespace ecga::testing {
namespace {

using Numbers = std::vector<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Pearson's test at a level near 1e-4. What has no weight must never be seen.
::testing::AssertionResult follows(const Numbers& counts, const Numbers& weights) {
  const double scale =
      std::reduce(counts.begin(), counts.end()) / std::reduce(weights.begin(), weights.end());
  double statistic = 0;
  double freedom = -1;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = scale * weights[i];
    if (expected > 0 || counts[i] > 0) {
      statistic += (counts[i] - expected) * (counts[i] - expected) / expected;
      ++freedom;
    }
  }
  // Wilson and Hilferty's quantile.
  const double variance = 2 / (9 * std::max(freedom, 1.0));
  const double limit =
      std::max(freedom, 1.0) * std::pow(1 - variance + (3.7 * std::sqrt(variance)), 3);
  return ::testing::AssertionResult(statistic < limit)
         << "chi-square " << statistic << " against " << limit;
}

constexpr std::size_t classes = 8;
constexpr std::uint32_t class_size = 500;

/// String i of the first population is of class i % 8, and the higher class is the fitter.
class Selecting : public KernelTest {
 protected:
  /// How many parents each class gives. Nothing crosses or mutates, so children are parents.
  static Numbers parents(GaOptions options, Recorder::Rules rules = {}) {
    rules.length = 40;
    if (!rules.score) {
      rules.score = [](std::size_t i) { return static_cast<Score>(i % classes); };
    }
    options.population = classes * class_size;
    options.crossover = 0;
    options.mutation = 0;
    options.elite = 0;
    options.stop = {.max_generations = 1};
    options.seed = 5;
    const Recorder problem(std::move(rules));
    Engine engine(GetParam());
    static_cast<void>(ga(engine, problem, options));

    std::unordered_map<std::string, std::size_t> class_of;
    for (std::size_t i = 0; i < options.population; ++i) {
      class_of[problem.seen()[i]] = i % classes;
    }
    Numbers counts(classes);
    for (std::size_t i = options.population; i < problem.seen().size(); ++i) {
      ++counts[class_of.at(problem.seen()[i])];
    }
    EXPECT_EQ(problem.seen().size(), 2 * options.population);
    return counts;
  }

  static Numbers spins(const Numbers& fitness, Sense sense = Sense::maximize) {
    return parents({.selection = GaSelection::roulette},
                   {.score = [=](std::size_t i) { return score_of(fitness[i % classes], sense); },
                    .fitness = [=](Score score) { return fitness_of(score, sense); },
                    .sense = sense});
  }

  /// The weights of linear ranking, summed over each class.
  static Numbers by_rank() {
    Numbers weights(classes);
    for (std::size_t weight = 1; weight <= classes * class_size; ++weight) {
      weights[(weight - 1) / class_size] += static_cast<double>(weight);
    }
    return weights;
  }
};

TEST_P(Selecting, ATournamentTakesTheBestOfItsSize) {
  for (const std::uint32_t size : {1U, 2U, 3U}) {
    Numbers chances;
    for (double rank = 0; rank < classes; ++rank) {
      chances.push_back(std::pow(rank + 1, size) - std::pow(rank, size));
    }
    EXPECT_TRUE(follows(parents({.tournament = size}), chances)) << size;
  }
}

TEST_P(Selecting, TruncationTakesEvenlyFromTheBestShare) {
  EXPECT_TRUE(follows(parents({.selection = GaSelection::truncation, .truncation = 2.5 / classes}),
                      {0, 0, 0, 0, 0, 0.5, 1, 1}));
}

TEST_P(Selecting, RankWeighsByPlaceWhateverTheFitness) {
  const Numbers counts =
      parents({.selection = GaSelection::rank},
              {.score = [](std::size_t i) { return (Score{1} << (8 * (i % classes))) - 1000; }});
  EXPECT_TRUE(follows(counts, by_rank()));
  EXPECT_FALSE(follows(counts, {0, 1, 2, 3, 4, 5, 6, 7}));
}

TEST_P(Selecting, RouletteWeighsByTheLeadOverTheWorst) {
  const Numbers leads{0, 1, 2, 3, 5, 8, 13, 21};
  EXPECT_TRUE(follows(
      parents(
          {.selection = GaSelection::roulette},
          {.score = [&](std::size_t i) { return static_cast<Score>(leads[i % classes]) - 10; }}),
      leads));
  EXPECT_TRUE(follows(spins({-4, -3, -2, -1, 1, 4, 9, 17}), leads));
  EXPECT_TRUE(follows(spins({4, 3, 2, 1, -1, -4, -9, -17}, Sense::minimize), leads));
  EXPECT_TRUE(follows(spins({-1.5e308, -1e308, -0.5e308, 0, 0.5e308, 1e308, 1.5e308, 1.5e308}),
                      {0, 1, 2, 3, 4, 5, 6, 6}));
}

TEST_P(Selecting, RouletteTreatsEqualsAlikeAndNeverTakesWhatIsNotFinite) {
  EXPECT_TRUE(follows(spins(Numbers(classes, 0)), Numbers(classes, 1)));
  EXPECT_TRUE(
      follows(spins({std::nan(""), -infinity, 7, 7, 7, 7, 7, 7}), {0, 0, 1, 1, 1, 1, 1, 1}));
  const auto infeasible_below_three = [](Score score) {
    return score < 3 ? -infinity : static_cast<double>(score);
  };
  EXPECT_TRUE(follows(parents({.selection = GaSelection::roulette},
                              {.score = nullptr, .fitness = infeasible_below_three}),
                      {0, 0, 0, 0, 1, 2, 3, 4}));
}

TEST_P(Selecting, RouletteGoesByRankWhereTheBestIsNotFinite) {
  EXPECT_TRUE(follows(spins({1, 2, 3, 4, 5, 6, 7, infinity}), by_rank()));
  EXPECT_TRUE(follows(parents({.selection = GaSelection::roulette},
                              {.score = nullptr, .fitness = [](Score) { return -infinity; }}),
                      by_rank()));
}

// Only the tournaments have vector code, and the plain GA checks that on every kernel.
INSTANTIATE_TEST_SUITE_P(On, Selecting,
                         ::testing::Values(all_kernels().front(), all_kernels().back()),
                         kernel_name);

/// The first child of a string of zeros and a string of ones.
std::string crossed(const Variation& variation, std::uint32_t pair) {
  std::string child;
  for (std::uint32_t chunk = 0; chunk * chunk_bits < variation.length; ++chunk) {
    Chunk a{};
    Chunk b{{~0U, ~0U, ~0U, ~0U}};
    variation.cross(pair, variation.cuts(pair), chunk, a, b);
    EXPECT_EQ(a, (Chunk{{~b[0], ~b[1], ~b[2], ~b[3]}}));
    for (std::uint32_t bit = 0; bit < chunk_bits && child.size() < variation.length; ++bit) {
      child += ((a[bit / 32] >> (bit % 32)) & 1U) != 0 ? '1' : '0';
    }
  }
  return child;
}

TEST(Crossing, OnePointCutsEvenlyBetweenAnyTwoBits) {
  const Variation variation{.seed = 1, .length = 131, .recombination = Recombination::one_point};
  Numbers cuts(variation.length + 1);
  for (std::uint32_t pair = 0; pair < 4000; ++pair) {
    const std::string child = crossed(variation, pair);
    ASSERT_EQ(child.find("10"), std::string::npos);
    ++cuts[std::min(child.find('1'), child.size())];
  }
  Numbers even(cuts.size(), 1);
  even.front() = even.back() = 0;
  EXPECT_TRUE(follows(cuts, even));
}

TEST(Crossing, TwoPointsAreAnyTwoPlacesOfTheRingAlike) {
  constexpr std::size_t length = 12;
  const Variation variation{.seed = 1, .length = length, .recombination = Recombination::two_point};
  Numbers spans(length * (length + 1));
  for (std::uint32_t pair = 0; pair < 6000; ++pair) {
    const std::string child = crossed(variation, pair);
    const std::size_t from = child.find('1');
    const std::size_t to = child.rfind('1') + 1;
    ASSERT_EQ(child.find('0', from), to);
    ++spans[(from * length) + to];
  }
  Numbers even(spans.size());
  for (std::size_t i = 0; i < length * length; ++i) {
    even[i] = i / length < i % length ? 1 : 0;
  }
  EXPECT_TRUE(follows(spans, even));
}

TEST(Crossing, UniformTakesEachBitFromEitherParentIndependently) {
  const Variation variation{.seed = 1, .length = 257};
  constexpr std::array<std::size_t, 4> distances{0, 1, 32, 128};
  Numbers patterns(std::size_t{16} * 128);
  for (std::uint32_t pair = 0; pair < 800; ++pair) {
    const std::string child = crossed(variation, pair);
    for (std::size_t bit = 0; bit < 128; ++bit) {
      std::size_t pattern = bit;
      for (const std::size_t distance : distances) {
        pattern = (2 * pattern) + (child[bit + distance] == '1' ? 1 : 0);
      }
      ++patterns[pattern];
    }
  }
  EXPECT_TRUE(follows(patterns, Numbers(patterns.size(), 1)));
}

TEST(Crossing, APairIsCrossedWithTheGivenChance) {
  const Variation variation{.seed = 1, .length = 64, .crossover = Variation::always / 4};
  Numbers counts(2);
  for (std::uint32_t pair = 0; pair < 4000; ++pair) {
    ++counts[crossed(variation, pair) == std::string(64, '0') ? 0 : 1];
  }
  EXPECT_TRUE(follows(counts, {3, 1}));
}

struct Flips {
  Numbers by_place;
  Numbers by_count;  ///< Strings with 0 to 5 flips, and then with more.
};

Flips mutate(double rate, std::uint32_t length, std::uint32_t strings) {
  const Variation variation{.seed = 2, .length = length};
  const std::vector<std::uint32_t> survival = survival_table(rate);
  Flips flips{Numbers(length), Numbers(7)};
  for (std::uint32_t string = 0; string < strings; ++string) {
    std::size_t count = 0;
    for (std::uint32_t start = 0; start < length; start += segment_bits) {
      variation.mutate(survival.data(), string, start / segment_bits, [&](std::uint32_t bit) {
        ++flips.by_place.at(start + bit);
        ++count;
      });
    }
    ++flips.by_count[std::min<std::size_t>(count, 6)];
  }
  return flips;
}

TEST(Mutating, FlipsFallEvenlyAndTheirNumberIsBinomial) {
  for (const std::uint32_t length : {9U, 257U, 2100U}) {
    const double rate = 2.0 / length;
    const Flips flips = mutate(rate, length, 20000);
    Numbers binomial{std::pow(1 - rate, length)};
    for (double count = 1; count < 6; ++count) {
      binomial.push_back(binomial.back() * (length + 1 - count) / count * rate / (1 - rate));
    }
    binomial.push_back(1 - std::reduce(binomial.begin(), binomial.end()));
    EXPECT_TRUE(follows(flips.by_count, binomial)) << length;
    EXPECT_TRUE(follows(flips.by_place, Numbers(length, 1))) << length;
  }
}

TEST(Mutating, RatesFromTinyToOneFlipTheirShareOfBits) {
  for (const auto& [rate, strings] :
       {std::pair{1e-5, 20000U}, {0.5, 50U}, {0.97, 50U}, {1.0, 5U}}) {
    const Flips flips = mutate(rate, 1025, strings);
    const double flipped = std::reduce(flips.by_place.begin(), flips.by_place.end());
    EXPECT_TRUE(follows({flipped, (1025.0 * strings) - flipped}, {rate, 1 - rate})) << rate;
  }
}

}  // namespace
}  // namespace ecga::testing
