#include <future>
#include <utility>

#include "gp/gpu_runner.cuh"
#include "gp/ptx.hpp"
#include "problems/compiled/gpu_module.hpp"

namespace ecga::genetic {
namespace {

class PtxRunner final : public Runner {
 public:
  PtxRunner(const Packed& cases, cuda::Context& context, std::uint32_t threads)
      : context_(context), cases_(cases, context), threads_(threads) {}

  std::vector<Sums> run(const Batch& batch, const StopSignal& /*stop*/) override {
    const std::vector<Bundle> bundles = bundles_of(batch);
    const std::size_t share = ceil_div(bundles.size(), threads_);
    // Threads of their own, since each needs the GPU made current and is busy for long.
    std::vector<std::future<Part>> loading;
    for (std::size_t first = 0; first < bundles.size(); first += share) {
      const std::span own =
          std::span(bundles).subspan(first, std::min(share, bundles.size() - first));
      loading.push_back(std::async(std::launch::async, [&, own] { return load(batch, own); }));
    }
    std::vector<Part> parts;
    for (std::future<Part>& part : loading) {
      parts.push_back(part.get());
    }

    const auto launch = [&](std::uint32_t /*first*/, std::uint32_t /*count*/, Sums* sums) {
      for (const Part& part : parts) {
        part.kernel.launch(cases_.queue().stream, part.blocks, ptx_block_threads, cases_.strips(),
                           sums);
      }
    };
    return cases_.queue().download(cases_.add_up(batch.size(), batch.size(), launch), batch.size());
  }

 private:
  struct Part {
    std::unique_ptr<compiled::GpuModule> module;
    compiled::GpuKernel kernel;
    unsigned blocks;
  };

  [[nodiscard]] Part load(const Batch& batch, std::span<const Bundle> bundles) const {
    context_.activate();
    auto module = std::make_unique<compiled::GpuModule>(write_ptx(batch, bundles, cases_.host()));
    const compiled::GpuKernel kernel = module->kernel(ptx_kernel_name);
    return {std::move(module), kernel, ptx_blocks(bundles, cases_.host())};
  }

  const cuda::Context& context_;
  GpuCases cases_;
  std::uint32_t threads_;
};

}  // namespace

std::unique_ptr<Runner> ptx_runner(const Packed& cases, cuda::Context& context,
                                   std::uint32_t threads) {
  return std::make_unique<PtxRunner>(cases, context, threads);
}

}  // namespace ecga::genetic
