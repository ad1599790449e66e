#include <fmt/format.h>

#include <ecga/error.hpp>
#include <ecga/problem.hpp>

namespace ecga {

double evaluate(const Problem& problem, const std::string& solution) {
  const BitMatrix string = BitMatrix::from_strings({solution});
  if (string.length() != problem.length()) {
    throw InputError(fmt::format("the solution has {} bits, but the problem has {}",
                                 string.length(), problem.length()));
  }
  Score score = 0;
  problem.evaluate(string.view(), {&score, 1});
  return problem.fitness(score);
}

}  // namespace ecga
