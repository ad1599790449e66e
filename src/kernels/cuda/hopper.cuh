#pragma once

#include <cstdint>

// The instructions of sm_90a that the product needs. Addresses are in the shared window.
namespace ecga::cuda::hopper {

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

__device__ inline void cluster_sync() {
  asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" : : : "memory");
}

/// Lets the copy engine and the tensor cores see this thread's earlier writes.
__device__ inline void fence_async() { asm volatile("fence.proxy.async;" : : : "memory"); }

__device__ inline void barrier_init(std::uint32_t barrier, unsigned arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
               :
               : "r"(barrier), "r"(arrivals)
               : "memory");
}

/// Returns once the phase of this parity is complete.
__device__ inline void barrier_wait(std::uint32_t barrier, unsigned parity) {
  asm volatile(
      "{\n.reg .pred done;\nagain:\n"
      "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra again;\n}"
      :
      : "r"(barrier), "r"(parity)
      : "memory");
}

/// Arrives, and makes the phase wait for copies of `bytes` too.
__device__ inline void barrier_expect(std::uint32_t barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :
               : "r"(barrier), "r"(bytes)
               : "memory");
}

/// Arrives at the barrier that lies at this address in block `rank` of the cluster.
__device__ inline void barrier_arrive(std::uint32_t barrier, unsigned rank) {
  asm volatile(
      "{\n.reg .b32 remote;\nmapa.shared::cluster.u32 remote, %0, %1;\n"
      "mbarrier.arrive.shared::cluster.b64 _, [remote];\n}"
      :
      : "r"(barrier), "r"(rank)
      : "memory");
}

__device__ inline void bulk_copy(std::uint32_t target, const void* source, unsigned bytes,
                                 std::uint32_t barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      :
      : "r"(target), "l"(__cvta_generic_to_global(source)), "r"(bytes), "r"(barrier)
      : "memory");
}

/// To the same addresses in both blocks of a cluster of two.
__device__ inline void bulk_copy_to_both(std::uint32_t target, const void* source, unsigned bytes,
                                         std::uint32_t barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1], %2, [%3], %4;"
      :
      : "r"(target), "l"(__cvta_generic_to_global(source)), "r"(bytes), "r"(barrier),
        "h"(std::uint16_t{3})
      : "memory");
}

/// Describes rows of 128 bytes with the 128-byte swizzle, in groups of 8 that are 1,024 bytes
/// apart.
__device__ inline std::uint64_t describe_rows(std::uint32_t address) {
  return ((address & 0x3ffffU) >> 4U) | (std::uint64_t{1} << 16U) |
         (std::uint64_t{1024 >> 4U} << 32U) | (std::uint64_t{1} << 62U);
}

/// A thread's share of a 64 x 256 tile. Its warp has 16 rows, as 32 tiles of mma_and_popc's.
using Sums = std::uint32_t[128];

/// Keeps the compiler from moving its own uses of the sums across the asynchronous ones.
__device__ inline void pin(Sums& sums) {
#pragma unroll
  for (std::uint32_t& sum : sums) {
    asm volatile("" : "+r"(sum) : : "memory");
  }
}

__device__ inline void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" : : : "memory"); }

__device__ inline void wgmma_commit() {
  asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
}

template <int Pending>
__device__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(Pending) : "memory");
}

#define ECGA_SUMS_4(i) "+r"(sums[i]), "+r"(sums[(i) + 1]), "+r"(sums[(i) + 2]), "+r"(sums[(i) + 3])
#define ECGA_SUMS_16(i) \
  ECGA_SUMS_4(i), ECGA_SUMS_4((i) + 4), ECGA_SUMS_4((i) + 8), ECGA_SUMS_4((i) + 12)

/// Four warps start to add popcount(row AND column) over 256 bits to their tile, wrapping at 2^32.
__device__ inline void wgmma_and_popc(Sums& sums, std::uint64_t rows, std::uint64_t columns) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n256k256.s32.b1.b1.and.popc"
      " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18,"
      " %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35,"
      " %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52,"
      " %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69,"
      " %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84, %85, %86,"
      " %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, %103,"
      " %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117,"
      " %118, %119, %120, %121, %122, %123, %124, %125, %126, %127},"
      " %128, %129, 1;"
      : ECGA_SUMS_16(0), ECGA_SUMS_16(16), ECGA_SUMS_16(32), ECGA_SUMS_16(48), ECGA_SUMS_16(64),
        ECGA_SUMS_16(80), ECGA_SUMS_16(96), ECGA_SUMS_16(112)
      : "l"(rows), "l"(columns));
}

#undef ECGA_SUMS_16
#undef ECGA_SUMS_4

}  // namespace ecga::cuda::hopper
