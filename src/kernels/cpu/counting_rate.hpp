#pragma once

#include <cstdint>

#include "kernels/backend.hpp"
#include "kernels/cpu/vector_kernels.hpp"

namespace ecga::cpu {

/// Backend::time_counting(), on one thread. The product skips the zeros of one factor, which are
/// half of a random row; so the ceiling is twice the rate at which its adders take bits.
[[nodiscard]] CountingRate time_product(const VectorKernels& kernels, std::uint32_t rows,
                                        std::uint32_t columns);

}  // namespace ecga::cpu
