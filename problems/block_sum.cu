#include <algorithm>
#include <cmath>

#include "problems/block_sum.hpp"
#include "problems/tile_sum.cuh"

namespace ecga {
namespace {

using namespace cuda;

/// Whether a block's count fits a byte and any sum 32 bits, which halves the registers.
bool is_small(const BlockSum& sum) {
  double largest = 0;
  for (const Score value : sum.values) {
    largest = std::max(largest, std::abs(static_cast<double>(value)));
  }
  for (std::size_t block = 0; block < sum.literals.size(); ++block) {
    if (sum.literals[block].size() > 255) {
      return false;
    }
  }
  return largest * static_cast<double>(sum.literals.size()) < 0x1p31;
}

}  // namespace

std::unique_ptr<DeviceEvaluator> make_device_evaluator(const BlockSum& sum, void* stream) {
  const Queue queue{.stream = static_cast<cudaStream_t>(stream)};
  if (is_small(sum)) {
    return std::make_unique<tile::Lookups<1, 8, std::int32_t>>(queue, sum.literals, sum.first_value,
                                                               sum.values);
  }
  return std::make_unique<tile::Lookups<1, 32, Score>>(queue, sum.literals, sum.first_value,
                                                       sum.values);
}

}  // namespace ecga
