// A fitness that is compiled at run time, for the GPU if there is one:
//   ecga run --fitness examples/gpu_fitness.cpp --length 100 --target 100

#include <ecga/fitness.hpp>  // Optional: it is for editors and linters.

/// Blocks of 4 bits that lie far apart. Each is best at all ones, but rewards zeros on the way.
ECGA_FUNCTION double fitness(ecga::Bits x) {
  const int blocks = x.size() / 4;
  int sum = 0;
  for (int block = 0; block < blocks; ++block) {
    int ones = 0;
    for (int i = block; i < 4 * blocks; i += blocks) {
      ones += x[i];
    }
    sum += ones == 4 ? 4 : 3 - ones;
  }
  return sum;
}
