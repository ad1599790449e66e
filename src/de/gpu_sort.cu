#include <cub/device/device_merge_sort.cuh>

#include "de/gpu_sort.cuh"
#include "de/selection.hpp"

namespace ecga::differential {
namespace {

__global__ void number(std::uint32_t* order, std::uint32_t count) {
  if (const std::size_t i = cuda::thread_index(); i < count) {
    order[i] = static_cast<std::uint32_t>(i);
  }
}

}  // namespace

void sort_vectors(cuda::Context& context, const double* values, std::uint32_t count,
                  std::uint32_t* order) {
  const cuda::Queue& queue = context.queue();
  cuda::launch(queue, number, cuda::threads_for(count), order, count);
  std::size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    cuda::check(cub::DeviceMergeSort::SortKeys(scratch, bytes, order, count, Outranks{values},
                                               queue.stream),
                "sorting");
  };
  sort(nullptr);
  sort(context.workspace<std::byte>(bytes));
}

}  // namespace ecga::differential
