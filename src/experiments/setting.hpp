#pragma once

#include <ecga/run.hpp>
#include <ecga/suite.hpp>

namespace ecga {

/// One point of a grid: all that a run needs but its seed.
struct Setting {
  SuiteOptions problem{};
  RunOptions run{};
};

}  // namespace ecga
