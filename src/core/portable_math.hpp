#pragma once

#include <cmath>
#include <numbers>

#include "core/host_device.hpp"

// The maths libraries of the CPU and the GPU round differently. These functions use only operations
// that IEEE 754 fixes, so they give the same bits on both, if the compiler fuses no multiply-adds.
namespace ecga::portable {

/// The sum of coefficient(k) x^k for k from `first` to `last`, over x^first.
template <double (*coefficient)(int), int last, int first = 0>
ECGA_HOST_DEVICE inline double series(double x) {
  constexpr double term = coefficient(first);
  if constexpr (first == last) {
    return term;
  } else {
    return term + (x * series<coefficient, last, first + 1>(x));
  }
}

constexpr double factorial(int k) { return k < 2 ? 1 : k * factorial(k - 1); }
constexpr double exp_coefficient(int k) { return 1 / factorial(k); }
constexpr double sin_coefficient(int k) { return (k % 2 == 0 ? 1 : -1) / factorial((2 * k) + 1); }
constexpr double atanh_coefficient(int k) { return 1.0 / ((2 * k) + 1); }

/// sin(pi x), for x from -1/2 to 1/2.
ECGA_HOST_DEVICE inline double sin_pi(double x) {
  const double angle = std::numbers::pi * x;
  return angle * series<sin_coefficient, 10>(angle * angle);
}

/// cos(2 pi x). It is exactly 1 at whole numbers, and never more.
ECGA_HOST_DEVICE inline double cos_turns(double x) {
  const double sine = sin_pi(x - std::rint(x));
  return 1 - (2 * sine * sine);
}

/// For x up to 0.
ECGA_HOST_DEVICE inline double exp(double x) {
  if (!(x > -700)) {
    return x < 0 ? 0 : x;
  }
  const double twos = std::rint(x * std::numbers::log2e);
  return std::ldexp(series<exp_coefficient, 13>(x - (twos * std::numbers::ln2)),
                    static_cast<int>(twos));
}

/// For x between 0 and 1.
ECGA_HOST_DEVICE inline double log(double x) {
  int twos = 0;
  const double fraction = std::frexp(x, &twos);
  const double z = (fraction - 1) / (fraction + 1);
  return (twos * std::numbers::ln2) + (2 * z * series<atanh_coefficient, 15>(z * z));
}

}  // namespace ecga::portable
