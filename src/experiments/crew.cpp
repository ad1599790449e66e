#include "experiments/crew.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <ecga/error.hpp>
#include <future>
#include <mutex>

namespace ecga {
namespace {

constexpr std::uint32_t max_jobs = 1024;

/// CUDA feeds a GPU through 8 queues by default, so further streams would wait on each other.
constexpr std::uint32_t gpu_jobs = 8;

/// A population of more bits keeps a whole device busy: 800 bits are below it, and 1,000 above.
constexpr std::uint64_t max_shared_bits = std::uint64_t{1} << 27U;

std::uint32_t default_jobs(const Engine& engine) {
  return engine.device().backend == BackendKind::cuda ? std::min(engine.threads(), gpu_jobs)
                                                      : engine.threads();
}

bool is_small(const Setting& setting) {
  const std::uint64_t length = setting.problem.length;
  const std::uint32_t population =
      setting.run.population ? *setting.run.population
                             : default_population(setting.problem.length, setting.run.model.search);
  return length * population <= max_shared_bits;
}

}  // namespace

Crew::Crew(const EngineOptions& options, std::uint32_t jobs)
    : engine_(options),
      whole_(options),
      jobs_(jobs > 0 ? jobs : default_jobs(engine_)),
      jobs_given_(jobs > 0) {
  if (jobs > max_jobs) {
    throw InputError(fmt::format("{} jobs are too many: the limit is {}", jobs, max_jobs));
  }
  whole_.backend = engine_.device().backend;
}

void Crew::work(std::uint64_t tasks, const std::function<bool(Worker&)>& step) {
  const auto count = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(tasks, 1, jobs_));
  workers_.clear();
  for (std::uint32_t i = 0; i < count; ++i) {
    workers_.push_back(Worker(*this));
  }
  share_ = whole_;
  share_.threads = std::max(engine_.threads() / count, 1U);
  // The last share is left over, for runs that take more than was predicted.
  share_.memory_limit =
      memory_need(engine_, 1, {.population = 2, .tournament = 2}).available / (count + 1);

  std::atomic<bool> failed = false;
  const auto labour = [&](Worker& worker) {
    try {
      while (!failed && step(worker)) {
      }
    } catch (...) {
      failed = true;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (std::uint32_t i = 1; i < count; ++i) {
    others.push_back(std::async(std::launch::async, labour, std::ref(workers_[i])));
  }
  labour(workers_.front());
  for (std::future<void>& other : others) {
    other.get();
  }
}

RunResult Crew::Worker::run(const Setting& setting,
                            const std::function<RunResult(Engine&)>& attempt) {
  if (crew_->workers_.size() == 1) {
    return attempt(crew_->engine_);
  }
  if (crew_->jobs_given_ || is_small(setting)) {
    if (std::optional<RunResult> result = run_shared(setting, attempt)) {
      return *std::move(result);
    }
  }
  const std::unique_lock alone(crew_->device_);
  for (Worker& worker : crew_->workers_) {
    worker.engine_.reset();
  }
  Engine whole(crew_->whole_);
  return attempt(whole);
}

std::optional<RunResult> Crew::Worker::run_shared(
    const Setting& setting, const std::function<RunResult(Engine&)>& attempt) {
  const std::shared_lock together(crew_->device_);
  if (!engine_) {
    engine_.emplace(crew_->share_);
  }
  const MemoryNeed need = memory_need(*engine_, setting.problem.length, setting.run);
  if (need.peak > need.available) {
    return std::nullopt;
  }
  RunResult result = attempt(*engine_);
  if (result.stop_reason == StopReason::memory) {
    return std::nullopt;
  }
  return result;
}

}  // namespace ecga
