#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiments/study.hpp"

namespace ecga {

class Ranks;

/// Every `count`-th run of a sweep. The indices 0 and `count` name the same shard, so shards may be
/// numbered from either 0 or 1.
struct Shard {
  std::uint32_t index = 1;
  std::uint32_t count = 1;
};

/// From "I/N". Throws InputError.
[[nodiscard]] Shard parse_shard(std::string_view text);

struct SweepOptions {
  std::uint32_t runs = 10;  ///< Of each setting.
  Shard shard{};
  std::filesystem::path ioh{};  ///< Where to write the runs for IOHprofiler. Empty: nowhere.
  /// Processes that all make this call with the same study. Only their leader touches files, and
  /// only its result is filled.
  Ranks* ranks = nullptr;
};

/// All of a setting's rows, also those of earlier calls and of other shards.
struct SweptSetting {
  Setting setting{};
  std::uint32_t finished = 0;
  std::uint32_t solved = 0;
  std::uint32_t failed = 0;
  std::string error{};  ///< Of the first that failed.
  /// Means over the finished runs.
  double generations = 0;
  double evaluations = 0;
  double seconds = 0;
  std::uint32_t judged = 0;  ///< Runs that are known to be solved or not.
  std::uint32_t infeasible = 0;
  /// Over the runs whose fitness is feasible and finite. Null or empty if there is none.
  Json best_fitness{};
  std::optional<double> mean_fitness{};
  /// Of genetic programming. Empty where no row is held out, and infinite with any `unbounded` run.
  std::optional<double> mean_held_out_error{};
  std::uint32_t unbounded = 0;  ///< Runs whose held-out error is not finite.
};

struct SweepResult : StudyResult {
  std::vector<SweptSetting> settings{};  ///< In the study's order.
  std::uint64_t new_failures = 0;        ///< Among `new_runs`.
  std::vector<std::uint64_t> runs_by_rank{};
};

/// Makes the runs of the shard that the directory lacks, or holds as failed. Throws InputError for
/// bad options and for a directory that holds another study, but records a run that fails.
SweepResult sweep(const Study& study, const SweepOptions& options = {});

}  // namespace ecga
