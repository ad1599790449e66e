#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "experiments/run_file.hpp"
#include "experiments/study.hpp"

namespace ecga::testing {

/// An order-3 trap, which runs in about a millisecond.
inline Setting small_trap(std::uint32_t length, std::optional<std::uint32_t> population = 200) {
  return {.problem = {.length = length, .order = 3},
          .run = {.population = population, .tournament = 4}};
}

inline Study small_study(const std::filesystem::path& directory,
                         std::vector<Setting> settings = {small_trap(12), small_trap(18)}) {
  return {.settings = std::move(settings),
          .seed = 7,
          .directory = directory,
          .engine = {.backend = BackendKind::cpu, .threads = 1}};
}

/// The rows of a directory, in the file's order and with any doubles, without what depends on the
/// machine and the clock. Throws if a line is torn.
inline std::vector<Cells> results_in(const std::filesystem::path& directory) {
  std::ifstream file(directory / "runs.csv");
  std::vector<Cells> rows;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    const RunRow row(parse_csv_line(line).value());
    Cells& results = rows.emplace_back();
    for (const std::string& column : RunRow::header()) {
      if (!column.ends_with("seconds") && column != "threads" && column != "peak_memory_bytes") {
        results.push_back(row.text(column));
      }
    }
  }
  return rows;
}

}  // namespace ecga::testing
