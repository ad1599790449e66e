#include "support/studies.hpp"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "program.hpp"

namespace ecga::testing {
namespace {

class StudyCommand : public ProgramTest {
 protected:
  /// The rows of a runs.csv that were written to their end. The header grows with the first.
  [[nodiscard]] std::multiset<std::string> whole_lines(const std::string& directory) const {
    std::istringstream text(read(directory + "/runs.csv"));
    std::multiset<std::string> lines;
    std::string line;
    for (std::getline(text, line); std::getline(text, line) && !text.eof();) {
      lines.insert(line);
    }
    return lines;
  }

  const std::string grid = "--order 3 --length 12,18 --tournament 4 --threads 2 --seed 3 ";
  const std::string sweep = "sweep " + grid + "--population 200 ";
};

TEST_F(StudyCommand, TwentyKillsLoseAndDoubleNoRow) {
  const std::string command = sweep + "--runs 150 --out ";
  std::mt19937 random(1);
  std::multiset<std::string> finished;
  for (int kill = 0; kill < 20; ++kill) {
    start(command + "killed");
    // Every other kill may come while it takes up the directory.
    if (kill % 2 == 1) {
      await_progress("runs done");
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 15'000));
    send(SIGKILL);
    finish();
    const std::multiset<std::string> now = whole_lines("killed");
    ASSERT_TRUE(std::ranges::includes(now, finished));
    finished = now;
  }
  EXPECT_EQ(json_of(command + "killed").at("new_runs"), 300 - finished.size());
  EXPECT_TRUE(std::ranges::includes(whole_lines("killed"), finished));
  json_of(command + "unbroken");
  EXPECT_EQ(results_in(path("killed")), results_in(path("unbroken")));
}

TEST_F(StudyCommand, CtrlCReportsWhatIsDoneAndHowToGoOn) {
  start(sweep + "--runs 5000 --out out");
  await_progress("runs done");
  send(SIGINT);
  const Outcome outcome = finish();
  EXPECT_EQ(outcome.status, 130);
  EXPECT_TRUE(holds(outcome.out, "the same command goes on from there")) << outcome.out;
  EXPECT_LT(results_in(path("out")).size(), 10'000);
}

TEST_F(StudyCommand, AConfigFilesListsMakeTheGridAndAFailedRunEndsInStatusOne) {
  write("grid.cfg",
        "order = 3\nlength = 12, 13\nsearch = gm, screened\npartners = 2, 4\nruns = 2\n");
  const Outcome outcome = ecga("sweep --config grid.cfg --out out --quiet");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "ecga: 6 of 12 new runs failed\n");
  EXPECT_TRUE(holds(outcome.out, "2 failed with search screened, partners 4, length 13: trap of"))
      << outcome.out;
  EXPECT_EQ(results_in(path("out")).size(), 12);
}

TEST_F(StudyCommand, RanksOfMpirunMakeTheRowsOfOneProcess) {
  const auto module =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("libecga_mpi.so");
  if (!std::filesystem::exists(module)) {
    GTEST_SKIP() << "needs a build with Open MPI";
  }
  // Over shared memory and loopback alone. Open MPI itself leaks.
  start(sweep + "--runs 150 --out ranks --json --quiet",
        "env ASAN_OPTIONS=detect_leaks=0 mpirun -np 3 --oversubscribe --allow-run-as-root "
        "--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo");
  const Outcome outcome = finish();
  if (outcome.status == 127) {
    GTEST_SKIP() << "needs mpirun";
  }
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<int> by_rank = outcome.json().at("runs_by_rank");
  ASSERT_EQ(by_rank.size(), 3);
  EXPECT_EQ(by_rank[0] + by_rank[1] + by_rank[2], 300);
  EXPECT_GT(by_rank[1] + by_rank[2], 0);
  json_of(sweep + "--runs 150 --out alone");
  EXPECT_EQ(results_in(path("ranks")), results_in(path("alone")));
}

TEST_F(StudyCommand, MergeCountsTheRunsThatNoShardBrought) {
  json_of(sweep + "--runs 3 --shard 1/3 --out shards/a");
  json_of(sweep + "--runs 3 --shard 3/3 --out shards/b");
  EXPECT_EQ(ecga("merge shards --out all").out,
            "Merged 2 directories into 'all': 4 runs finished, 0 failed and 2 missing.\n");
  EXPECT_EQ(json_of(sweep + "--runs 3 --out all").at("new_runs"), 2);
}

TEST_F(StudyCommand, BisectReportsItsFitOrItsLimit) {
  const std::string command = "bisect " + grid + "--runs 2 --repeats 2 --out out";
  const Outcome limited = ecga(command + " --max-population 6");
  EXPECT_EQ(limited.status, 0);
  EXPECT_TRUE(holds(limited.out, "With length 18, 2 of 2 bisections hit the limit")) << limited.out;
  // 6 log 6 is 1.94 times 4 log 4, for 1.5 times the length.
  EXPECT_TRUE(holds(ecga(command).out, "(m log m gives 1.63)"));
  EXPECT_EQ(json_of(command).at("summary").at(1).at("found"), 2);
}

TEST_F(StudyCommand, RunsOfOneSettingGatherInOneIohFolder) {
  const std::string command = "run --order 3 --length 12 --population 200 --ioh ioh --seed ";
  json_of(command + "1");
  const Json second = json_of(command + "2");
  const Json runs =
      Json::parse(read("ioh/trap-k3-tight-L12-i1_ecga-run-population=200/"
                       "IOHprofiler_f1003_trap-k3-tight.json"))["scenarios"][0]["runs"];
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[1]["evals"], second["evaluations"]);
  EXPECT_EQ(runs[1]["best"]["y"], second["best_fitness"]);
}

TEST_F(StudyCommand, BadInputGetsOneLineAndNoDirectory) {
  write("file", "");
  EXPECT_TRUE(is_refused(sweep + "--runs 0 --out out", {"--runs"}));
  EXPECT_TRUE(is_refused(sweep + "--shard 4/3 --out out", {"--shard", "4/3"}));
  EXPECT_TRUE(is_refused(sweep + "--shard 1/3", {"--out"}));
  EXPECT_TRUE(is_refused(sweep + "--out file", {"'file'"}));
  EXPECT_TRUE(is_refused(sweep + "--ioh file --out out", {"'file'"}));
  EXPECT_TRUE(is_refused(sweep + "--backend cuda --out out", {"GPU"}));
  EXPECT_TRUE(is_refused("sweep --search exact,gn --out out", {"'gn'"}));
  EXPECT_TRUE(is_refused("bisect --success most --out out", {"all-but-one-block"}));
  EXPECT_TRUE(is_refused("bisect --max-population 8 --out out", {"tournament"}));
  EXPECT_TRUE(is_refused("merge nowhere --out out", {"'nowhere'"}));
  EXPECT_FALSE(std::filesystem::exists(path("out")));
}

}  // namespace
}  // namespace ecga::testing
