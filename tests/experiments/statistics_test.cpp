#include "experiments/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace ecga {
namespace {

using Values = std::vector<double>;

TEST(Statistics, StudentsTMatchesTheTables) {
  EXPECT_NEAR(student_t95(1), 12.7062, 1e-4);
  EXPECT_NEAR(student_t95(2), 4.3027, 1e-4);
  EXPECT_NEAR(student_t95(9), 2.2622, 1e-4);
  EXPECT_NEAR(student_t95(30), 2.0423, 1e-4);
  EXPECT_NEAR(student_t95(1000), 1.9623, 1e-4);
}

TEST(Statistics, AMeanHasAnIntervalFromTwoValuesOn) {
  const Estimate mean = estimate_mean(Values{1, 2, 6});
  EXPECT_DOUBLE_EQ(mean.value, 3);
  EXPECT_NEAR(*mean.margin, 4.3027 * std::sqrt(7.0 / 3), 1e-3);
  EXPECT_EQ(estimate_mean(Values{5}), Estimate{.value = 5});
}

TEST(Statistics, AnExactPowerLawIsRecovered) {
  const PowerLaw law = fit_power_law(Values{1, 4, 9}, Values{3, 24, 81}).value();
  EXPECT_NEAR(law.coefficient, 3, 1e-9);
  EXPECT_NEAR(law.exponent.value, 1.5, 1e-9);
  EXPECT_NEAR(*law.exponent.margin, 0, 1e-6);
}

TEST(Statistics, TheExponentsIntervalFollowsTheScatter) {
  // In powers of 2, the points (0, 0), (1, 2) and (2, 2) miss their line by 1/3, 2/3 and 1/3.
  const PowerLaw law = fit_power_law(Values{1, 2, 4}, Values{1, 4, 4}).value();
  EXPECT_NEAR(law.exponent.value, 1, 1e-9);
  EXPECT_NEAR(*law.exponent.margin, 12.7062 * std::sqrt(1.0 / 3), 1e-3);
}

TEST(Statistics, NothingIsFittedToOneLengthOrToZeros) {
  EXPECT_FALSE(fit_power_law(Values{2, 2}, Values{1, 3}));
  EXPECT_FALSE(fit_power_law(Values{1, 2}, Values{0, 3}));
}

}  // namespace
}  // namespace ecga
