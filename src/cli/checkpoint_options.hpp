#pragma once

#include <ecga/checkpoint.hpp>
#include <optional>

#include "cli/command.hpp"

namespace ecga::cli {

[[nodiscard]] OptionGroup checkpoint_flags();

/// A run as its flags describe it, with the help of the file that --resume names.
struct CheckpointedRun {
  std::optional<Checkpoint> from{};
  Arguments problem{};  ///< For read_problem_options().
  RunOptions options{};
  std::optional<CheckpointOptions> saving{};
};

/// Throws InputError for a flag that would change the result of a resumed run.
[[nodiscard]] CheckpointedRun read_checkpointed_run(const Arguments& arguments);

}  // namespace ecga::cli
