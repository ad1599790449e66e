#pragma once

#include <cstdint>
#include <ecga/checkpoint.hpp>
#include <vector>

#include "ecga/evolution.hpp"
#include "ecga/stored_run.hpp"

namespace ecga {

/// Saves one run as CheckpointOptions describes.
class CheckpointSaver {
 public:
  /// Throws InputError for a path that it cannot or must not write, and writes nothing.
  CheckpointSaver(const Problem& problem, const RunOptions& options, CheckpointOptions saving);

  /// Runs `evolution`, which has that problem and those options.
  RunResult run(Evolution& evolution, std::vector<Observer> observers) const;

 private:
  [[nodiscard]] std::uint64_t evaluations_on_file() const;
  void save(const Evolution& evolution) const;

  ProblemIdentity problem_;
  RunOptions options_;
  CheckpointOptions saving_;
  std::uint64_t on_file_ = 0;  ///< Evaluations in the checkpoint that was there at the start.
};

}  // namespace ecga
