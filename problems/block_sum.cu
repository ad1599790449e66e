#include <algorithm>
#include <cmath>

#include "core/cuda_support.cuh"
#include "problems/block_sum.hpp"

namespace ecga {
namespace {

using namespace cuda;

constexpr unsigned warps = 8;
constexpr unsigned tile_strings = warp_size * 32;

template <class Value>
struct BlockSumView {
  RaggedView<std::uint32_t> literals;
  const std::size_t* first_value;
  const Value* values;
  std::uint32_t blocks;
};

/// A thread takes one word of every variable, so 32 strings, and counts their true literals in
/// fields of `FieldBits` bits, several to a register. A thread block takes 1,024 strings; its
/// warps, and the grid's rows, share out the problem's blocks and then add up their sums.
template <unsigned FieldBits, class Value>
__global__ void __launch_bounds__(warps* warp_size, FieldBits == 8 ? 4 : 1)
    sum_blocks(BlockSumView<Value> sum, BitView strings, Score* scores) {
  constexpr std::uint32_t field_mask = ~0U >> (32 - FieldBits);
  constexpr std::uint32_t field_ones = ~0U / field_mask;
  __shared__ Value tile[warp_size][33];

  const unsigned warp = threadIdx.x / warp_size;
  const std::size_t word = (std::size_t{blockIdx.x} * warp_size) + lane_index();
  const auto* words = reinterpret_cast<const std::uint32_t*>(strings.words) + word;
  Value totals[32] = {};
  if (word * 32 < strings.count) {
    for (std::uint32_t block = (blockIdx.y * warps) + warp; block < sum.blocks;
         block += gridDim.y * warps) {
      const std::uint32_t* literals = sum.literals[block];
      const unsigned size = sum.literals.size(block);
      std::uint32_t fields[FieldBits] = {};
#pragma unroll 5
      for (unsigned i = 0; i < size; ++i) {
        const std::uint32_t literal = literals[i];
        const std::uint32_t bits = words[(literal / 2) * (2 * strings.stride)] ^ (0 - literal % 2);
#pragma unroll
        for (unsigned shift = 0; shift < FieldBits; ++shift) {
          fields[shift] += (bits >> shift) & field_ones;
        }
      }
      const Value* values = sum.values + sum.first_value[block];
#pragma unroll
      for (unsigned string = 0; string < 32; ++string) {
        const unsigned shift = string % FieldBits;
        totals[string] += __ldg(values + ((fields[shift] >> (string - shift)) & field_mask));
      }
    }
  }

  for (unsigned turn = 0; turn < warps; ++turn) {
    if (turn == warp) {
#pragma unroll
      for (unsigned string = 0; string < 32; ++string) {
        Value& total = tile[lane_index()][string];
        total = totals[string] + (turn == 0 ? 0 : total);
      }
    }
    __syncthreads();
  }
  for (unsigned i = threadIdx.x; i < tile_strings; i += blockDim.x) {
    const std::size_t string = (std::size_t{blockIdx.x} * tile_strings) + i;
    if (string < strings.count) {
      atomicAdd(reinterpret_cast<unsigned long long*>(scores + string),
                static_cast<unsigned long long>(Score{tile[i / 32][i % 32]}));
    }
  }
}

template <unsigned FieldBits, class Value>
class BlockSumEvaluator final : public DeviceEvaluator {
 public:
  BlockSumEvaluator(const BlockSum& sum, cudaStream_t stream)
      : queue_{.stream = stream},
        literals_(queue_, sum.literals),
        first_value_(queue_, sum.first_value),
        values_(queue_, std::vector<Value>(sum.values.begin(), sum.values.end())) {}

  void evaluate(BitView strings, Score* scores) override {
    constexpr unsigned enough_thread_blocks = 2048;
    const auto blocks = static_cast<std::uint32_t>(first_value_.size());
    const unsigned tiles = ceil_div(strings.count, tile_strings);
    const unsigned rows =
        std::min(ceil_div(enough_thread_blocks, tiles), ceil_div(blocks, 4 * warps));
    queue_.zero(scores, strings.count * sizeof(Score));
    launch(queue_, sum_blocks<FieldBits, Value>,
           {.blocks = {tiles, rows}, .threads = warps * warp_size},
           BlockSumView<Value>{literals_.view(), first_value_.data(), values_.data(), blocks},
           strings, scores);
  }

 private:
  Queue queue_;
  RaggedBuffer<std::uint32_t> literals_;
  Buffer<std::size_t> first_value_;
  Buffer<Value> values_;
};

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
  auto* const queue = static_cast<cudaStream_t>(stream);
  if (is_small(sum)) {
    return std::make_unique<BlockSumEvaluator<8, std::int32_t>>(sum, queue);
  }
  return std::make_unique<BlockSumEvaluator<32, Score>>(sum, queue);
}

}  // namespace ecga
