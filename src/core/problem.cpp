#include <fmt/format.h>

#include <ecga/error.hpp>
#include <ecga/problem.hpp>

#include "core/length.hpp"

namespace ecga {

void check_length(std::uint32_t length, std::string_view what) {
  if (length < 1 || length > max_length) {
    throw InputError(fmt::format("{} must be 1 to {}, not {}", what, max_length, length));
  }
}

Score score(const Problem& problem, const std::string& solution) {
  const BitMatrix string = BitMatrix::from_strings({solution});
  if (string.length() != problem.length()) {
    throw InputError(fmt::format("the solution has {} bits, but the problem has {}",
                                 string.length(), problem.length()));
  }
  Score result = 0;
  problem.evaluate(string.view(), {&result, 1});
  return result;
}

double evaluate(const Problem& problem, const std::string& solution) {
  return problem.fitness(score(problem, solution));
}

}  // namespace ecga
