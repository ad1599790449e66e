#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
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
  /// InputError when a file cannot be written or is no log, or when a resumed run finds another's
  /// log.
  RunRecords(const Arguments& arguments, const Setting& setting, const Problem& problem,
             std::uint64_t evaluations);

  /// `blocks` are the problem's true groups.
  void add(const Progress& progress, const Groups& blocks);

  /// Writes the table of all generations, if there is a directory for it.
  void finish() const;

 private:
  std::optional<std::filesystem::path> directory_;
  Json identity_;  ///< The fields of each line that tell this run from others.
  std::vector<LogFile> logs_;
  void (*print_log_)(std::string_view) = nullptr;  ///< Set when --log is our stdout or stderr.
};

}  // namespace ecga::cli
