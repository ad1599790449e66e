#pragma once

#include <ecga/run.hpp>
#include <ecga/suite.hpp>
#include <string_view>

namespace ecga {

/// One point of a grid: all that a run needs but its seed.
struct Setting {
  SuiteOptions problem{};
  RunOptions run{};
};

/// Whether SuiteOptions::order may change this problem. It may for any outside the suite.
[[nodiscard]] inline bool takes_order(std::string_view problem) {
  return problem != "onemax" && problem != "folded-trap" && problem != "mixed-trap" &&
         problem != "hiff";
}

}  // namespace ecga
