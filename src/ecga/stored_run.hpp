#pragma once

#include <cstdint>
#include <ecga/checkpoint.hpp>
#include <filesystem>
#include <string>

#include "ecga/evolution.hpp"

namespace ecga {

/// What a checkpoint knows a problem by.
struct ProblemIdentity {
  std::string name{};
  std::uint32_t length = 0;
  Sense sense = Sense::maximize;

  bool operator==(const ProblemIdentity&) const = default;
};

[[nodiscard]] inline ProblemIdentity identify(const Problem& problem) {
  return {.name = problem.name(), .length = problem.length(), .sense = problem.sense()};
}

/// The contents of an ECGA checkpoint.
struct StoredRun {
  ProblemIdentity problem{};
  RunOptions options{};  ///< With a seed.
  CheckpointOptions saving{};
  RunState state{};
  BitMatrix copied{};
};

/// Replaces the file at run.saving.path.
void write_stored_run(const StoredRun& run);

/// Throws InputError unless the file holds a run that a back end can safely take up.
[[nodiscard]] StoredRun read_stored_run(const std::filesystem::path& path);

}  // namespace ecga
