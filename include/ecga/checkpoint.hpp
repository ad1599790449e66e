#pragma once

#include <ecga/run.hpp>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ecga {

struct StoredRun;

/// A run is saved after its first population, on a timer, and when it ends for any reason, an
/// interrupt included. Each save replaces the file atomically.
struct CheckpointOptions {
  /// Must be missing, empty or a checkpoint of the same run, which only a later one replaces.
  std::filesystem::path path{};
  double seconds = 60;  ///< The least time between saves; 0 saves every generation.
  /// Stored for the caller, such as what it needs to make the problem again.
  std::map<std::string, std::string> notes{};
};

/// A saved run, read into memory.
class Checkpoint {
 public:
  /// Throws InputError for a file that is missing, damaged or not a checkpoint of run().
  explicit Checkpoint(const std::filesystem::path& path);

  /// What the run was given, with its seed filled in.
  [[nodiscard]] const RunOptions& options() const;
  [[nodiscard]] const Progress& progress() const;
  /// How it was being saved, with the path that it was read from.
  [[nodiscard]] const CheckpointOptions& saving() const;

  /// Throws InputError unless the problem has the name, length and sense of the run's.
  void check_problem(const Problem& problem) const;

  /// Not public API.
  [[nodiscard]] const StoredRun& stored() const { return *stored_; }

 private:
  std::shared_ptr<const StoredRun> stored_;
};

/// As run(), with checkpoints. Throws InputError, before it starts, for a path that it cannot or
/// must not write. Throws std::system_error when a save fails, and the file stays as it was.
[[nodiscard]] RunResult run_with_checkpoints(Engine& engine, const Problem& problem,
                                             const RunOptions& options,
                                             const CheckpointOptions& saving,
                                             const std::vector<Observer>& observers = {});

/// Goes on with a run on any engine, to the result that it would have had unbroken under `stop`.
/// Limits count from the run's first start. Pass from.options().stop and from.saving() to keep
/// those; with an empty path nothing is saved. Throws as run_with_checkpoints() does.
[[nodiscard]] RunResult resume(Engine& engine, const Problem& problem, const Checkpoint& from,
                               const StopRules& stop, const CheckpointOptions& saving,
                               const std::vector<Observer>& observers = {});

}  // namespace ecga
