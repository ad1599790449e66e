#include "experiments/bisect.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <bitset>

#include "experiments/bisect_tables.hpp"
#include "experiments/sweep.hpp"
#include "support/scratch.hpp"
#include "support/studies.hpp"

namespace ecga {
namespace {

using testing::read_file;
using testing::refuses;
using testing::results_in;
using testing::small_trap;

class Bisect : public ::testing::Test {
 protected:
  /// The runs of one repeat, made without the study.
  [[nodiscard]] std::vector<RunResult> runs_at(const Setting& setting, std::uint32_t population,
                                               std::uint32_t repeat) const {
    Engine engine(study.engine);
    RunOptions given = ecga_options(setting);
    given.population = population;
    std::vector<RunResult> results;
    for (std::uint32_t i = 1; i <= options.runs; ++i) {
      given.seed = run_seed(*study.seed, (repeat * options.runs) + i);
      results.push_back(run(engine, *make_suite_problem(setting.problem.suite), given));
    }
    return results;
  }

  /// Checks both ends of each bisection of the 18-bit trap, whose optimum is 18.
  void expect_edges(double least_fitness) const {
    const BisectedSetting bisected = bisect(study, options).settings.at(1);
    const auto succeeds = [&](const RunResult& made) { return made.best_fitness >= least_fitness; };
    for (std::uint32_t repeat = 0; repeat < options.repeats; ++repeat) {
      const Bisection& found = bisected.bisections.at(repeat);
      ASSERT_EQ(found.outcome, Outcome::found);
      EXPECT_LE(found.population, std::max(1.05 * found.too_small, found.too_small + 1.0));
      const std::vector<RunResult> passed = runs_at(bisected.setting, found.population, repeat);
      EXPECT_TRUE(std::ranges::all_of(passed, succeeds));
      EXPECT_FALSE(
          std::ranges::all_of(runs_at(bisected.setting, found.too_small, repeat), succeeds));
      EXPECT_DOUBLE_EQ(3 * found.evaluations,
                       passed[0].evaluations + passed[1].evaluations + passed[2].evaluations);
    }
  }

  testing::Scratch scratch;
  Study study = testing::small_study(scratch / "out", {small_trap(9, {}), small_trap(18, {})});
  BisectOptions options{.runs = 3, .repeats = 2};
};

TEST(NextPopulation, ItClosesInOnAnyThresholdUpToTheLimit) {
  constexpr std::uint32_t limit = 3000;
  for (std::uint32_t threshold = 1; threshold <= limit + 1; ++threshold) {
    std::uint32_t too_small = 0;
    std::uint32_t enough = 0;
    for (std::optional<std::uint32_t> next = 16; next;
         next = next_population(too_small, enough, limit, 0.05)) {
      ASSERT_LE(*next, limit);
      (*next >= threshold ? enough : too_small) = *next;
    }
    ASSERT_EQ(enough == 0, threshold > limit);
    ASSERT_LE(enough, std::max(16.0, 1.05 * threshold));
  }
}

TEST_F(Bisect, ThePopulationFoundSolvesEveryRunAndOneJustBelowDoesNot) { expect_edges(18); }

TEST_F(Bisect, AllButOneBlockAllowsOneTrapToDeceive) {
  options.success = Success::all_but_one_block;
  expect_edges(17);
}

TEST_F(Bisect, JobsAndInterruptionsChangeNoRun) {
  const BisectResult whole = bisect(study, options);
  const std::vector<Cells> expected = results_in(study.directory);

  study.directory = scratch / "broken";
  study.jobs = 3;
  Study cut = study;
  std::atomic<bool> interrupt = false;
  std::atomic<int> batches = 0;
  cut.stop.interrupt = &interrupt;
  cut.make_problem = testing::watched([&](std::uint32_t) {
    if (++batches == 60) {
      interrupt = true;
    }
  });
  const BisectResult first = bisect(cut, options);
  EXPECT_EQ(first.settings[1].bisections[1].outcome, Outcome::unfinished);
  EXPECT_GT(first.new_runs, 0);

  const BisectResult rest = bisect(study, options);
  EXPECT_EQ(first.new_runs + rest.new_runs, whole.new_runs);
  EXPECT_EQ(results_in(study.directory), expected);
  EXPECT_EQ(rest.settings[1].requirement.value().population,
            whole.settings[1].requirement.value().population);
}

TEST_F(Bisect, AtTheLimitItSaysSoAndGivesNoFigureUntilThatIsRaised) {
  options.max_population = 10;
  const BisectResult limited = bisect(study, options);
  EXPECT_EQ(limited.settings[1].bisections[0].outcome, Outcome::limit);
  EXPECT_EQ(limited.settings[1].bisections[0].too_small, 10);
  EXPECT_FALSE(limited.settings[1].requirement);
  EXPECT_NE(read_file(study.directory / "summary.csv")
                .find("\ntrap,,,3,tight,1,18,run,exact,,4,1,6,2,0,2,,,,,,,,,,,,,1\n"),
            std::string::npos);
  EXPECT_EQ(std::ranges::count(read_file(study.directory / "fits.csv"), '\n'), 1);

  options.max_population.reset();
  EXPECT_TRUE(bisect(study, options).settings[1].requirement);
}

TEST_F(Bisect, ASettingThatCannotRunFailsAlone) {
  study.settings[0].problem.suite.length = 10;
  study.directory.clear();
  const BisectResult result = bisect(study, options);
  EXPECT_EQ(result.settings[0].bisections[0].outcome, Outcome::failed);
  EXPECT_NE(result.settings[0].bisections[0].error.find("multiple of 3"), std::string::npos);
  EXPECT_TRUE(result.settings[1].requirement);
}

TEST_F(Bisect, AnotherCriterionOrCommandIsRefused) {
  EXPECT_GT(bisect(study, options).new_runs, 0);
  options.success = Success::all_but_one_block;
  EXPECT_TRUE(refuses([&] { return bisect(study, options); }, "--success optimum"));
  EXPECT_TRUE(refuses([&] { return sweep(study); }, "'ecga bisect'"));
}

TEST(BisectStatistics, EachSeriesIsFittedBesideMLogM) {
  BisectResult result;
  for (const std::uint32_t length : {48, 12}) {
    for (const Search search : {Search::exact, Search::gm}) {
      BisectedSetting& bisected = result.settings.emplace_back();
      bisected.setting = small_trap(length, {});
      bisected.setting.options["search"] = to_string(search);
      bisected.blocks = length / 3;
      const std::uint32_t population = search == Search::gm ? length * length : length;
      bisected.bisections = {{.outcome = Outcome::found, .population = population}};
    }
  }
  add_statistics(result);
  ASSERT_EQ(result.fits.size(), 2);
  EXPECT_NEAR(result.fits[0].law.exponent.value, 1, 1e-9);
  EXPECT_NEAR(result.fits[1].law.exponent.value, 2, 1e-9);
  EXPECT_EQ(result.fits[1].max_length, 48);
  // 16 log 16 is 8 times 4 log 4, for 4 times the length.
  EXPECT_NEAR(result.fits[0].m_log_m_exponent.value(), 1.5, 1e-9);
}

TEST(BlocksSolved, TheyAreCountedInTheProblemsOwnLayout) {
  const auto trap = make_suite_problem({.length = 9, .order = 3, .layout = Layout::spread});
  EXPECT_EQ(trap->blocks_solved("101101101"), 2);
  EXPECT_EQ(trap->blocks_solved("111000000"), 0);
  const auto folded = make_suite_problem({.problem = "folded-trap", .length = 18});
  EXPECT_EQ(folded->blocks_solved("000000111000111111"), 2);

  const auto shuffled = make_suite_problem({.length = 6, .order = 3, .layout = Layout::shuffled});
  for (std::uint32_t bits = 0; bits < 64; ++bits) {
    const std::string solution = std::bitset<6>(bits).to_string();
    EXPECT_EQ(shuffled->blocks_solved(solution) == 2, evaluate(*shuffled, solution) == 6);
  }
}

}  // namespace
}  // namespace ecga
