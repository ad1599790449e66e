#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "experiments/history.hpp"
#include "experiments/setting.hpp"

// Runs in IOHprofiler's format, which IOHanalyzer and iohinspector read.
namespace ecga {

struct IohRun {
  std::uint64_t seed = 0;
  std::uint64_t evaluations = 0;
  std::string best_solution{};  ///< May be empty.
  History history{};
};

/// Makes the directory, or throws InputError. Call it before long work.
void prepare_ioh(const std::filesystem::path& directory);

/// Adds runs to the setting's folder in `directory`. A run takes the place of one with its seed.
/// Several processes may do so at once.
void write_ioh(const std::filesystem::path& directory, const Setting& setting,
               const Problem& problem, const std::vector<IohRun>& runs);

}  // namespace ecga
