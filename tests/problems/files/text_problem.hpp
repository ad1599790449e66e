#pragma once

#include <ecga/problem_file.hpp>
#include <string_view>
#include <vector>

#include "support/scratch.hpp"

namespace ecga::testing {

inline ProblemFile read_text(std::string_view text, const FileOptions& options = {},
                             std::string_view name = "problem") {
  const Scratch scratch;
  write_file(scratch / name, text);
  return read_problem(scratch / name, options);
}

/// String i spells the number i.
inline BitMatrix all_strings(std::uint32_t length) {
  BitMatrix strings(1U << length, length);
  for (std::uint32_t variable = 0; variable < length; ++variable) {
    for (std::uint32_t i = 0; i < strings.count(); ++i) {
      strings.set(i, variable, (i >> variable) % 2 == 1);
    }
  }
  return strings;
}

inline std::vector<Score> scores_of(const Problem& problem, const BitMatrix& strings) {
  std::vector<Score> scores(strings.count(), worst_score);
  problem.evaluate(strings.view(), scores);
  return scores;
}

}  // namespace ecga::testing
