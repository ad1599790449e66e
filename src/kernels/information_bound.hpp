#pragma once

#include "core/host_device.hpp"
#include "kernels/cost.hpp"

// A sound upper bound on the information of a joint table, in floats and with no look-ups.
//
// With e an entry's count under independence and t = (n - e) / e, the information in nats is the
// sum of e ((1 + t) ln(1 + t) - t). For t >= -1 that bracket is at most t^2, which gives the
// chi-squared bound, and at most t^2/2 - t^3/6 + t^4/3, which is nearly tight for small t.
namespace ecga {

/// One entry's share of the bound, in nats. `expected` is positive, and `inverse` is 1 / expected.
ECGA_HOST_DEVICE inline float information_term(float count, float expected, float inverse) {
  const float deviation = count - expected;
  const float t = deviation * inverse;
  const float factor = 0.5F + (t * ((t * (1.0F / 3)) - (1.0F / 6)));
  return deviation * t * (factor < 1 ? factor : 1);
}

#ifdef __CUDACC__
/// The same from an entry's margins. `share` is 1 / N.
__device__ inline float information_term(std::uint32_t count, std::uint32_t row,
                                         std::uint32_t column, float share) {
  const float expected = static_cast<float>(row) * (static_cast<float>(column) * share);
  return information_term(static_cast<float>(count), expected, __fdividef(1, expected));
}
#endif

/// The bound from the sum of up to 2^16 terms. The margin covers a relative error of 1e-6 in each
/// argument of information_term, summing in any order, and the rounding of the fixed-point table.
ECGA_HOST_DEVICE inline Cost information_bound(float sum_of_terms) {
  constexpr float bits_per_nat = 1.442695F;
  return static_cast<Cost>(((sum_of_terms * (1.02F * bits_per_nat)) + 2) *
                           static_cast<float>(one_bit));
}

}  // namespace ecga
