#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/cuda/ordering.cuh"
#include "kernels/cuda/run_cub.cuh"

namespace ecga::cuda {
namespace {

__global__ void count_up(std::uint32_t* numbers, std::uint32_t count) {
  if (const std::size_t index = thread_index(); index < count) {
    numbers[index] = static_cast<std::uint32_t>(index);
  }
}

}  // namespace

void order_descending(const Queue& queue, const Score* keys, std::uint32_t count, int bits,
                      std::uint32_t* order) {
  const Buffer<Score> sorted_keys(queue, count);
  const Buffer<std::uint32_t> numbers(queue, count);
  launch(queue, count_up, threads_for(count), numbers.data(), count);
  run_cub(queue, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairsDescending(scratch, bytes, keys, sorted_keys.data(),
                                                     numbers.data(), order, count, 0, bits,
                                                     queue.stream);
  });
}

void accumulate(const Queue& queue, std::uint64_t* values, std::uint32_t count) {
  run_cub(queue, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, values, values, count, queue.stream);
  });
}

}  // namespace ecga::cuda
