#include <cmath>

#include "program.hpp"

namespace ecga::testing {
namespace {

using EvaluateCommand = ProgramTest;
using InfoCommand = ProgramTest;
using ModelCommand = ProgramTest;
using BenchCommand = ProgramTest;

/// 64 rows in which column 2 copies column 0, and column 1 is independent of both.
std::string linked_rows(const std::string& separator) {
  std::string text;
  for (int row = 0; row < 64; ++row) {
    for (const int bit : {row % 2, row / 2 % 2}) {
      text.append(std::to_string(bit)).append(separator);
    }
    text.append(std::to_string(row % 2)).append("\n");
  }
  return text;
}

TEST_F(EvaluateCommand, ScoresASolution) {
  EXPECT_EQ(ecga("evaluate --length 10 --solution 1111100000").out, "9\n");
  EXPECT_EQ(json_of("evaluate --problem onemax --solution 0110111"),
            (Json{{"schema", 1}, {"fitness", 5}}));
}

TEST_F(EvaluateCommand, AgreesWithARunOnAShuffledLayout) {
  const std::string problem = " --length 60 --layout shuffled --instance-seed 7";
  const Json result = json_of("run --seed 1 --max-generations 1" + problem);
  const std::string solution = result["best_solution"];
  EXPECT_EQ(json_of("evaluate --solution " + solution + problem)["fitness"],
            result["best_fitness"]);
}

TEST_F(EvaluateCommand, RefusesWhatIsNoSolution) {
  EXPECT_TRUE(is_refused("evaluate", {"needs --solution"}));
  EXPECT_TRUE(is_refused("evaluate --length 10 --solution 11111", {"--solution", "10", "5"}));
  EXPECT_TRUE(is_refused("evaluate --solution 11211", {"--solution", "2"}));
}

TEST_F(InfoCommand, SaysWhyThereIsNoGpu) {
  const Json info = json_of("info");
  EXPECT_EQ(info["backend"], "cpu");
  EXPECT_EQ(info["kernel"], info["devices"][0]["kernels"][0]);
  EXPECT_TRUE(holds(ecga("info").out, "none: " + info["why_no_gpu"].get<std::string>()));
}

TEST_F(InfoCommand, PredictsARunThatDoesNotFitWithoutFailing) {
  EXPECT_EQ(json_of("info --length 50")["fits"], true);
  const Json info = json_of("info --length 9800 --population 2e6 --memory-limit 64M");
  EXPECT_EQ(info["fits"], false);
  EXPECT_GT(info["predicted_memory_bytes"], 64 << 20);
}

TEST_F(ModelCommand, FindsTheGroupsAndTheirCostWithEverySearch) {
  write("rows.txt", linked_rows(""));
  for (const char* search : {"exact", "gm", "screened", "reference"}) {
    const Json model = json_of(std::string("model rows.txt --search ") + search);
    EXPECT_EQ(model["groups"], Json::parse("[[0, 2], [1]]")) << search;
    EXPECT_NEAR(model["cost"].get<double>(), (4 * std::log2(65.0)) + 128, 1e-5);
    EXPECT_EQ(model["rows"], 64);
    EXPECT_EQ(model["columns"], 3);
    EXPECT_FALSE(model.contains("names"));
  }
}

TEST_F(ModelCommand, KeepsTheNamesOfAHeaderAsText) {
  write("rows.csv", "\"a, \"\"b\"\"\",=c\\,\x1b[1m\n" + linked_rows(","));
  EXPECT_EQ(json_of("model rows.csv")["names"], (Json{"a, \"b\"", "=c\\", "\x1b[1m"}));
  EXPECT_TRUE(holds(ecga("model rows.csv").out, "\n0 2  # 'a, \"b\"' '\\x1b[1m'\n1  # '=c\\'\n"));
}

TEST_F(ModelCommand, ReadsStandardInput) {
  write("rows.txt", linked_rows(" "));
  EXPECT_EQ(json_of("model /dev/stdin <rows.txt")["rows"], 64);
}

TEST_F(ModelCommand, RefusesARaggedFile) {
  write("rows.txt", "0101\n1100\n110\n");
  EXPECT_TRUE(is_refused("model rows.txt", {"'rows.txt', line 3", "has 3 columns", "has 4"}));
}

TEST_F(BenchCommand, ReportsEveryPart) {
  const Json report = json_of(
      "bench --length 20,30 --population 2000 --rows 64 --columns 1000 --repeats 2 --seed 1");
  ASSERT_EQ(report["counting"].size(), 1);
  EXPECT_GT(report["counting"][0]["share"]["min"], 0);
  ASSERT_EQ(report["models"].size(), 8);
  const Json& exact = report["models"][1];
  EXPECT_EQ(exact["search"], "exact");
  EXPECT_EQ(exact["equals_reference"], true);
  EXPECT_EQ(exact["reference_extrapolated"], false);
  ASSERT_EQ(report["runs"].size(), 6);
  EXPECT_EQ(report["runs"][3]["evaluations"],
            json_of("run --length 30 --population 2000 --seed 1")["evaluations"]);
  EXPECT_TRUE(report["runs"][2]["floor"].is_null());
}

TEST_F(BenchCommand, MarksAnExtrapolatedReference) {
  const Outcome outcome = ecga("bench --parts model --length 50 --reference-seconds 1e-9");
  EXPECT_TRUE(holds(outcome.out, "extrapolated")) << outcome.out << outcome.err;
  EXPECT_FALSE(holds(outcome.out, "Whole runs"));
  EXPECT_FALSE(holds(outcome.out, "Counting"));
}

TEST_F(BenchCommand, ChecksEveryCaseBeforeItTimesOne) {
  EXPECT_TRUE(is_refused("bench --length 50,52", {"52"}));
  EXPECT_TRUE(is_refused("bench --length 50,,100", {"empty item"}));
  EXPECT_TRUE(is_refused("bench --parts modle", {"did you mean 'model'"}));
  EXPECT_TRUE(is_refused("bench --quiet --rows 1e7 --columns 2e9", {"memory"}));
}

}  // namespace
}  // namespace ecga::testing
