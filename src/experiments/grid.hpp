#pragma once

#include <cstdint>
#include <ecga/run.hpp>
#include <ecga/suite.hpp>
#include <string>
#include <vector>

namespace ecga {

/// One point of a grid: all that a run needs but its seed.
struct Setting {
  SuiteOptions problem{};
  RunOptions run{};
};

/// Lists of values, to be combined in every way.
struct Grid {
  Setting base{};  ///< Gives what has no list, and the value of each empty list.
  std::vector<std::string> problems{};
  std::vector<std::uint32_t> orders{};
  std::vector<Layout> layouts{};
  std::vector<std::uint32_t> lengths{};
  std::vector<Search> searches{};
  std::vector<std::uint32_t> partners{};  ///< Multiplies the screened settings alone.
  std::vector<std::uint32_t> tournaments{};
  std::vector<double> crossovers{};
  std::vector<std::uint32_t> populations{};
};

/// The most runs in one sweep, and bisections in one study. Their rows are held in memory.
inline constexpr std::uint64_t max_study_runs = 1'000'000;

/// Each combination once, even if a list repeats a value. Throws InputError if `copies` of each
/// would pass max_study_runs.
[[nodiscard]] std::vector<Setting> expand(const Grid& grid, std::uint32_t copies);

/// The seed of run `run`, counted from 1. The runs of one base seed all differ, and those of
/// neighbouring base seeds do not overlap. It has 32 bits, so that a spreadsheet keeps it.
[[nodiscard]] std::uint64_t run_seed(std::uint64_t base_seed, std::uint32_t run);

}  // namespace ecga
