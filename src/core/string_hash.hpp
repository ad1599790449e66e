#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace ecga {

/// Hashes one string of a population, keyed by its index. A population's hash is the sum of these
/// modulo 2^64, so that any number of threads may add it up in any order.
class StringHash {
 public:
  ECGA_HOST_DEVICE explicit StringHash(std::uint32_t index) { add(index); }

  /// Takes the next 64 variables, the first in the lowest bit. The last word is padded with zeros.
  ECGA_HOST_DEVICE void add(std::uint64_t word) {
    // The step and the finaliser of SplitMix64.
    std::uint64_t x = (state_ ^ word) + 0x9e3779b97f4a7c15ULL;
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
    state_ = x ^ (x >> 31U);
  }

  [[nodiscard]] ECGA_HOST_DEVICE std::uint64_t value() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace ecga
