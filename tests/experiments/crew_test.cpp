#include "experiments/crew.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <latch>
#include <stdexcept>
#include <thread>

#include "experiments/tally.hpp"
#include "support/studies.hpp"

namespace ecga {
namespace {

using testing::small_trap;

const EngineOptions four_threads{.backend = BackendKind::cpu, .threads = 4};

TEST(Crew, SmallRunsWorkAtOnceOnAPartOfTheThreadsEach) {
  Crew crew(four_threads, 0);
  std::latch both(2);
  crew.work(2, [&](Crew::Worker& worker) {
    worker.run(small_trap(12), [&](Engine& engine) {
      EXPECT_EQ(engine.threads(), 2);
      both.arrive_and_wait();
      return RunResult();
    });
    return false;
  });
  EXPECT_EQ(crew.workers(), 2);
}

TEST(Crew, ALargeRunIsAloneAndHasAllTheThreads) {
  Crew crew(four_threads, 0);
  std::atomic<int> next = 0;
  std::atomic<int> running = 0;
  crew.work(24, [&](Crew::Worker& worker) {
    const int task = next++;
    const bool large = task % 3 == 0;
    worker.run(large ? small_trap(3000, 100'000) : small_trap(12), [&](Engine& engine) {
      ++running;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      EXPECT_TRUE(!large || running == 1);
      EXPECT_EQ(engine.threads(), large ? 4 : 1);
      --running;
      return RunResult();
    });
    return task < 24;
  });
}

TEST(Crew, ARunThatOutgrowsItsShareOfMemoryIsMadeAgainAlone) {
  Crew crew(four_threads, 2);
  crew.work(2, [&](Crew::Worker& worker) {
    const RunResult result = worker.run(small_trap(12), [&](Engine& engine) {
      RunResult made;
      made.stop_reason = engine.threads() < 4 ? StopReason::memory : StopReason::target;
      return made;
    });
    EXPECT_EQ(result.stop_reason, StopReason::target);
    return false;
  });
}

TEST(Crew, ARunThatOnlyFitsAloneDoesNotShareWhateverTheJobs) {
  const Setting setting = small_trap(300, 100'000);
  EngineOptions options = four_threads;
  options.memory_limit = memory_need(Engine(options), 300, setting.run).peak;
  Crew crew(options, 4);
  crew.work(4, [&](Crew::Worker& worker) {
    worker.run(setting, [&](Engine& engine) {
      EXPECT_EQ(engine.threads(), 4);
      return RunResult();
    });
    return false;
  });
}

TEST(Crew, AnExceptionEndsTheOtherWorkersAndIsThrownAgain) {
  Crew crew(four_threads, 2);
  std::atomic<int> steps = 0;
  const auto step = [&](Crew::Worker&) { return ++steps == 5 ? throw std::range_error("") : true; };
  EXPECT_THROW(crew.work(2, step), std::range_error);
}

TEST(Tally, TheTimeLeftAllowsForLargerSettingsThatHaveNotRun) {
  Study study{.settings = {small_trap(12), small_trap(48)}};
  StudyProgress seen;
  study.on_progress = [&](const StudyProgress& progress) { seen = progress; };
  Tally tally(study, {3, 1}, 10);
  tally.task_done(0, 1.5);
  EXPECT_EQ(seen.done, 7);
  // Two more of the same, and one of four times the length, which counts eight times.
  EXPECT_NEAR(seen.seconds_left.value() / seen.seconds, 2 + 8, 1e-9);
}

}  // namespace
}  // namespace ecga
