#pragma once

#include <vector>

#include "cli/command.hpp"

namespace ecga::cli {

// Each is defined in the file of its name.
[[nodiscard]] Command run_command();
[[nodiscard]] Command ga_command();
[[nodiscard]] Command solve_command();
[[nodiscard]] Command model_command();
[[nodiscard]] Command evaluate_command();
[[nodiscard]] Command bench_command();
[[nodiscard]] Command sweep_command();
[[nodiscard]] Command merge_command();
[[nodiscard]] Command bisect_command();
[[nodiscard]] Command compare_command();
[[nodiscard]] Command info_command();
[[nodiscard]] Command de_command();
[[nodiscard]] Command gp_command();

/// In the order of the help.
[[nodiscard]] inline std::vector<Command> commands() {
  return {
      run_command(),    solve_command(),    ga_command(),    de_command(),    gp_command(),
      model_command(),  evaluate_command(), bench_command(), sweep_command(), merge_command(),
      bisect_command(), compare_command(),  info_command(),
  };
}

}  // namespace ecga::cli
