#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace ecga {

struct MergeResult {
  std::uint64_t sources = 0;
  std::uint64_t finished = 0;  ///< Rows of the merged sweep.
  std::uint64_t failed = 0;
  std::uint64_t missing = 0;  ///< Runs of its grid that have no row.
  std::vector<std::string> notes{};
};

/// Adds to `target` the rows of the sweep in `source`, or else of the sweeps in its subdirectories.
/// Throws InputError unless all are parts of one sweep.
MergeResult merge_sweeps(const std::filesystem::path& source, const std::filesystem::path& target);

}  // namespace ecga
