// Finds a sequence of +1 and -1 that is as unlike its own shifts as it can be.
#include <ecga/function_problem.hpp>
#include <ecga/solve.hpp>
#include <exception>
#include <iostream>

namespace {

double energy(ecga::Bits x) {
  int sum = 0;
  for (int shift = 1; shift < x.size(); ++shift) {
    int correlation = 0;
    for (int i = shift; i < x.size(); ++i) {
      correlation += x[i] == x[i - shift] ? 1 : -1;
    }
    sum += correlation * correlation;
  }
  return sum;
}

}  // namespace

int main() try {
  // The Barker code of length 13 has the least energy.
  const ecga::FunctionProblem problem(
      13, energy, {.sense = ecga::Sense::minimize, .thread_safe = true, .optimum = 6});
  ecga::Engine engine;
  const ecga::SolveResult result = ecga::solve(engine, problem, {.seed = 1});
  std::cout << "energy " << result.best_fitness << ": " << result.best_solution << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
