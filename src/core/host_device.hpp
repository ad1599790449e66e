#pragma once

// Marks the code that the CPU and the GPU must agree on, and so share.
#ifdef __CUDACC__
#define ECGA_HOST_DEVICE __host__ __device__
#else
#define ECGA_HOST_DEVICE
#endif

namespace ecga {

template <class T, class U>
ECGA_HOST_DEVICE constexpr T ceil_div(T value, U divisor) {
  return (value / static_cast<T>(divisor)) + (value % static_cast<T>(divisor) != 0 ? 1 : 0);
}

template <class T, class U>
ECGA_HOST_DEVICE constexpr T round_up(T value, U multiple) {
  return ceil_div(value, multiple) * static_cast<T>(multiple);
}

}  // namespace ecga
