#pragma once

#include <algorithm>
#include <cstddef>

#include "core/cuda_support.cuh"

namespace ecga::cuda {

/// Calls a CUB algorithm once for the size of its scratch memory, and once to run.
template <class Algorithm>
void run_cub(const Queue& queue, const Algorithm& algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), "planning a sort or reduction");
  const Buffer<std::byte> scratch(queue, std::max<std::size_t>(bytes, 1));
  check(algorithm(scratch.data(), bytes), "starting a sort or reduction");
}

}  // namespace ecga::cuda
