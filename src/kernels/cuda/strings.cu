#include <algorithm>

#include "core/string_hash.hpp"
#include "kernels/cuda/strings.cuh"

namespace ecga::cuda {
namespace {

/// A thread for each column, so that a warp votes one word together. The grid's rows share out the
/// variables.
__global__ void gather_columns(Strings source, std::uint32_t offset, Picks picks, Strings target) {
  const std::size_t column = thread_index();
  const std::uint32_t pick = picks[column];
  const bool wanted = pick != no_string && pick >= offset;
  const std::uint32_t from = pick - offset;
  if (!__any_sync(all_lanes, wanted)) {
    return;
  }
  for (std::uint32_t variable = blockIdx.y; variable < target.length; variable += gridDim.y) {
    const bool bit = wanted && ((source.slice(variable)[from / 32] >> (from % 32)) & 1U) != 0;
    const std::uint32_t word = __ballot_sync(all_lanes, bit);
    if (lane_index() == 0) {
      target.slice(variable)[column / 32] |= word;
    }
  }
}

/// A thread for each string.
__global__ void hash_strings(Strings strings, std::uint32_t first, std::uint32_t count,
                             unsigned long long* sum) {
  const auto column = static_cast<std::uint32_t>(thread_index());
  unsigned long long value = 0;
  if (column < count) {
    StringHash hash(first + column);
    for (std::uint32_t start = 0; start < strings.length; start += 64) {
      const unsigned bits = min(64U, strings.length - start);
      std::uint64_t word = 0;
#pragma unroll 16
      for (unsigned bit = 0; bit < bits; ++bit) {
        word |= std::uint64_t{(strings.slice(start + bit)[column / 32] >> (column % 32)) & 1U}
                << bit;
      }
      hash.add(word);
    }
    value = hash.value();
  }
  value = warp_sum(value);
  if (lane_index() == 0) {
    atomicAdd(sum, value);
  }
}

}  // namespace

void Winners::arrange(const Queue& queue, std::uint32_t length, const Staging& staging) {
  const auto stages = static_cast<std::uint32_t>(staging.stages.size());
  reserve(queue, length, stages);
  strings_ = {.words = words_.data(), .length = length, .stages = stages};
  stages_ = Buffer<Stage>(queue, staging.stages);
  padding_ = staging.padding;
}

void Winners::clear(const Queue& queue, std::uint32_t length, std::uint32_t count) {
  arrange(queue, length, stage_stretches({{.strings = count}}));
  queue.zero(strings_.words, strings_.size() * sizeof(std::uint32_t));
}

void Winners::load(const Queue& queue, const BitMatrix& rows) {
  clear(queue, rows.length(), rows.count());
  const std::size_t row_bytes = rows.stride() * sizeof(std::uint64_t);
  check(cudaMemcpy2DAsync(strings_.words, strings_.stride() * sizeof(std::uint32_t),
                          rows.view().words, row_bytes, row_bytes, rows.length(),
                          cudaMemcpyHostToDevice, queue.stream),
        "copying to the device");
  queue.wait();
}

void gather(const Queue& queue, const Strings& source, std::uint32_t offset, const Picks& picks,
            const Strings& target) {
  Shape shape = threads_for(target.columns());
  shape.blocks.y = std::min(ceil_div(target.length, 8), 4096U);
  launch(queue, gather_columns, shape, source, offset, picks, target);
}

void download(const Queue& queue, const Strings& source, std::uint32_t count, BitMatrix& target,
              std::uint32_t first) {
  check(cudaMemcpy2DAsync(target.slice(0) + (first / 64), target.stride() * sizeof(std::uint64_t),
                          source.words, source.stride() * sizeof(std::uint32_t),
                          ceil_div(count, 64) * sizeof(std::uint64_t), source.length,
                          cudaMemcpyDeviceToHost, queue.stream),
        "copying to the host");
  queue.wait();
}

void add_hashes(const Queue& queue, const Strings& strings, std::uint32_t first,
                std::uint32_t count, unsigned long long* sum) {
  launch(queue, hash_strings, threads_for(count, 128), strings, first, count, sum);
}

}  // namespace ecga::cuda
