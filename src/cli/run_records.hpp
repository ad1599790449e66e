#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/output.hpp"
#include "experiments/setting.hpp"

namespace ecga::cli {

/// The files that follow a run generation by generation: --log, and those under --out, which
/// must exist.
class RunRecords {
 public:
  /// Of an earlier log it keeps the lines up to `evaluations`, where a resumed run goes on. Throws
  /// InputError when a file cannot be written, or is the checkpoint.
  RunRecords(const Arguments& arguments, std::uint64_t evaluations);

  /// `blocks` are the problem's true groups.
  void add(const Progress& progress, const Groups& blocks);

  /// Writes the table of all generations, if there is a directory for it.
  void finish(const Setting& setting) const;

 private:
  std::optional<std::filesystem::path> directory_;
  std::vector<LogFile> logs_;
};

}  // namespace ecga::cli
