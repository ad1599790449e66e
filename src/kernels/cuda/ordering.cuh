#pragma once

#include <cstdint>
#include <ecga/score.hpp>

#include "core/cuda_support.cuh"

// Sorts and scans by CUB, which is slow to compile and so is kept to one file.
namespace ecga::cuda {

/// Writes the numbers 0 .. count - 1 by descending key; of equals, the first. The keys differ in
/// their lowest `bits` bits alone, 1 to 64.
void order_descending(const Queue& queue, const Score* keys, std::uint32_t count, int bits,
                      std::uint32_t* order);

/// Replaces each value by the sum of it and those before it.
void accumulate(const Queue& queue, std::uint64_t* values, std::uint32_t count);

}  // namespace ecga::cuda
