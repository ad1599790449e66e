#include "core/permutation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace ecga {
namespace {

using Counts = std::vector<std::uint32_t>;

Permutation nth(std::uint32_t size, std::uint32_t index) {
  return {size, {.seed = 11, .epoch = 2, .purpose = Purpose::shuffle}, index};
}

/// Against equal expectations.
double chi_squared(const Counts& counts) {
  const double expected =
      std::reduce(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size());
  double sum = 0;
  for (const std::uint32_t count : counts) {
    sum += (count - expected) * (count - expected) / expected;
  }
  return sum;
}

/// Standard deviations by which a chi-squared lies above its median, by Wilson and Hilferty.
double z_score(double statistic, double freedom) {
  const double variance = 2 / (9 * freedom);
  return (std::cbrt(statistic / freedom) - (1 - variance)) / std::sqrt(variance);
}

double z_score(const Counts& counts) {
  return z_score(chi_squared(counts), static_cast<double>(counts.size() - 1));
}

constexpr double most_z = 4.5;

TEST(Permutation, IsABijection) {
  for (const std::uint32_t size :
       {1U, 2U, 3U, 31U, 1023U, 1024U, 1025U, 2049U, 65'536U, 100'003U}) {
    for (std::uint32_t key = 0; key < 3; ++key) {
      const Permutation permutation = nth(size, key);
      Counts hits(size);
      for (std::uint32_t i = 0; i < size; ++i) {
        ++hits.at(permutation(i));
      }
      EXPECT_EQ(std::ranges::count(hits, 1U), size) << "size " << size;
    }
  }
}

TEST(Permutation, KeepsIndicesApartAtTheLargestSizes) {
  for (const std::uint32_t size : {0x40000001U, 0x7fffffffU, 0x80000000U}) {
    const Permutation permutation = nth(size, 0);
    Counts images;
    for (std::uint32_t i = 0; i < 100'000; ++i) {
      images.insert(images.end(), {permutation(i), permutation(size - 1 - i)});
    }
    std::ranges::sort(images);
    EXPECT_EQ(std::ranges::adjacent_find(images), images.end());
    EXPECT_LT(images.back(), size);
    EXPECT_GT(images.back(), size - (size / 1000));
  }
}

TEST(Permutation, SendsAnIndexToEveryPositionAlike) {
  for (const std::uint32_t size : {7U, 100U, 1025U, 5003U}) {
    for (const std::uint32_t index : {0U, size / 2, size - 1}) {
      Counts hits(size);
      for (std::uint32_t key = 0; key < (20 * size) + 2000; ++key) {
        ++hits[nth(size, key)(index)];
      }
      EXPECT_LT(std::abs(z_score(hits)), most_z) << "index " << index << " of " << size;
    }
  }
}

TEST(Permutation, TakesEveryOrderOfAFewIndicesAlike) {
  Counts hits(64);
  for (std::uint32_t key = 0; key < 4000; ++key) {
    const Permutation permutation = nth(4, key);
    ++hits[(16 * permutation(0)) + (4 * permutation(1)) + permutation(2)];
  }
  std::erase(hits, 0U);
  ASSERT_EQ(hits.size(), 24U);
  EXPECT_LT(std::abs(z_score(hits)), most_z);
}

TEST(Permutation, SendsAPairOfIndicesToUnrelatedPositions) {
  for (const std::uint32_t size : {1024U, 5008U, 65'536U}) {
    // Pairs that share one half of the network's input are the likeliest to stay related.
    for (const std::uint32_t other : {1U, 1U << nth(size, 0).low_bits, size - 1}) {
      Counts bins(256);
      for (std::uint32_t key = 0; key < 100'000; ++key) {
        const Permutation permutation = nth(size, key);
        const std::uint32_t a = permutation(0);
        const std::uint32_t b = permutation(other);
        ++bins[(16 * (a * 16 / size)) + (b * 16 / size)];
      }
      EXPECT_LT(std::abs(z_score(bins)), most_z) << "0 and " << other << " of " << size;
    }
  }
}

TEST(Permutation, SendsNeighboursToUnrelatedDistances) {
  for (const std::uint32_t size : {1024U, 5008U, 65'536U}) {
    for (const std::uint32_t other : {1U, 1U << nth(size, 0).low_bits, size - 1}) {
      Counts gaps(size - 1);
      for (std::uint32_t key = 0; key < 100'000; ++key) {
        const Permutation permutation = nth(size, key);
        ++gaps[((permutation(other) + size - permutation(0)) % size) - 1];
      }
      EXPECT_LT(std::abs(z_score(gaps)), most_z) << "0 and " << other << " of " << size;
    }
  }
}

// The model search would take an inflated table for linkage, and a deflated one would hide some.
TEST(Permutation, TwoShufflesHaveTheJointTableOfIndependentVariables) {
  for (const std::uint32_t size : {320U, 1024U, 5024U, 65'536U}) {
    for (const std::uint32_t patterns : {2U, 32U}) {
      const std::uint32_t trials = std::min(1000U, 2'000'000 / size);
      double total = 0;
      for (std::uint32_t trial = 0; trial < trials; ++trial) {
        const Permutation a = nth(size, 2 * trial);
        const Permutation b = nth(size, (2 * trial) + 1);
        Counts table(std::size_t{patterns} * patterns);
        for (std::uint32_t i = 0; i < size; ++i) {
          ++table[(patterns * (a(i) * patterns / size)) + (b(i) * patterns / size)];
        }
        // With fixed margins the mean is the degrees of freedom times N / (N - 1).
        total += chi_squared(table) * (size - 1) / size;
      }
      EXPECT_LT(std::abs(z_score(total, trials * (patterns - 1.0) * (patterns - 1.0))), most_z)
          << patterns << " patterns among " << size;
    }
  }
}

TEST(Permutation, DependsOnEveryPartOfItsKey) {
  const RandomStream stream{.seed = 1, .epoch = 1, .purpose = Purpose::shuffle};
  const Permutation base(5003, stream, 0);
  for (const Permutation& other :
       {Permutation(5003, stream, 1),
        Permutation(5003, {.seed = 1 + (1ULL << 32U), .epoch = 1, .purpose = Purpose::shuffle}, 0),
        Permutation(5003, {.seed = 1, .epoch = 2, .purpose = Purpose::shuffle}, 0),
        Permutation(5003, {.seed = 1, .epoch = 1, .purpose = Purpose::tournament}, 0)}) {
    int agreements = 0;
    for (std::uint32_t i = 0; i < base.size; ++i) {
      agreements += base(i) == other(i) ? 1 : 0;
    }
    EXPECT_LT(agreements, 10);
  }
}

}  // namespace
}  // namespace ecga
