#include "experiments/ioh.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "experiments/sweep.hpp"
#include "support/scratch.hpp"
#include "support/studies.hpp"

namespace ecga {
namespace {

using testing::read_file;
using testing::small_trap;

class Ioh : public ::testing::Test {
 protected:
  testing::Scratch scratch;
  const Setting setting = small_trap(12);
  const std::unique_ptr<Problem> problem = make_suite_problem(setting.problem);
  const std::filesystem::path folder = scratch / "trap-k3-tight-L12-i1_ecga-exact-s4-n200";
  const std::filesystem::path index = folder / "IOHprofiler_f1003_trap-k3-tight.json";
};

TEST_F(Ioh, EachRunStartsAtTheFirstEvaluationAndEndsAtTheLast) {
  const IohRun first{.seed = 5,
                     .evaluations = 600,
                     .best_solution = "011",
                     .history = {{1, 3}, {200, 8.5}, {400, 11}}};
  write_ioh(scratch.path(), setting, *problem, {first});
  write_ioh(scratch.path(), setting, *problem,
            {{.seed = 4, .evaluations = 200, .history = {{1, 2}, {200, 12}}}, first});

  const Json scenario = Json::parse(read_file(index)).at("scenarios").at(0);
  EXPECT_EQ(scenario.at("dimension"), 12);
  EXPECT_EQ(scenario.at("runs").size(), 2);
  EXPECT_EQ(json_line(scenario.at("runs").at(0).at("best")),
            R"({"evals":400,"y":11.0,"x":[0,1,1]})");
  EXPECT_EQ(read_file(folder / scenario.at("path").get<std::string>()),
            "evaluations raw_y\n1 3\n200 8.5\n400 11\n600 11\n"
            "evaluations raw_y\n1 2\n200 12\n");
}

TEST_F(Ioh, AFinishedSweepIsExportedWithoutNewRuns) {
  const Study study = testing::small_study(scratch / "out", {setting});
  sweep(study, {.runs = 3});
  EXPECT_EQ(sweep(study, {.runs = 3, .ioh = scratch.path()}).new_runs, 0);

  const Json runs = Json::parse(read_file(index)).at("scenarios").at(0).at("runs");
  ASSERT_EQ(runs.size(), 3);
  for (const auto& [key, row] : read_runs(study.directory / "runs.csv")) {
    const Json& entry = runs.at(static_cast<std::size_t>(row.number("run")) - 1);
    EXPECT_EQ(entry.at("evals"), row.number("evaluations"));
    EXPECT_EQ(entry.at("best").at("y"), row.number("best_fitness"));
  }
}

TEST_F(Ioh, AnIndexThatWeDidNotWriteIsLeftAlone) {
  std::filesystem::create_directories(folder);
  testing::write_file(index, "{}");
  EXPECT_TRUE(testing::refuses([&] { write_ioh(scratch.path(), setting, *problem, {}); },
                               "is not as ecga wrote it"));
  EXPECT_EQ(read_file(index), "{}");
}

TEST(History, ItsFirstPointIsTheRunsFirstString) {
  // The best of a population of one is its first string.
  const auto problem = make_suite_problem({.problem = "onemax", .length = 257});
  Engine engine({.backend = BackendKind::cpu, .threads = 1});
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    History history;
    const RunResult result = run(engine, *problem, {.population = 1, .tournament = 1, .seed = seed},
                                 {record_history(*problem, history)});
    EXPECT_EQ(history, (History{{1, result.best_fitness}}));
  }
}

}  // namespace
}  // namespace ecga
