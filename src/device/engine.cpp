#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ecga/engine.hpp>
#include <ecga/error.hpp>
#include <utility>

#include "core/names.hpp"
#include "core/stopwatch.hpp"
#include "device/choice.hpp"
#include "device/context.hpp"
#include "device/host.hpp"

namespace ecga {
namespace {

constexpr std::array<std::string_view, 3> backend_names{"auto", "cpu", "cuda"};
constexpr std::uint32_t max_threads = 1024;

/// The driver is left alone where the options rule out a GPU.
DeviceChoice device_for(const EngineOptions& options) {
  const bool names_cpu_kernel = std::ranges::count(cpu::device().kernels, options.kernel) > 0;
  if (options.backend == BackendKind::cpu ||
      (options.backend == BackendKind::automatic && names_cpu_kernel)) {
    return {.device = cpu::device()};
  }
  return choose_device(options, cuda::platform(),
                       [](int ordinal) { return cuda::probe(ordinal, true); });
}

}  // namespace

std::string_view to_string(BackendKind kind) {
  return backend_names.at(static_cast<std::size_t>(kind));
}

BackendKind parse_backend(std::string_view name) {
  return static_cast<BackendKind>(index_of_name("back end", name, backend_names));
}

std::vector<Device> devices() {
  std::vector<Device> all =
      why_no_gpu().empty() ? listed_gpus(cuda::platform()) : std::vector<Device>();
  all.insert(all.begin(), cpu::device());
  return all;
}

std::string why_no_gpu() {
  static const std::string why =
      why_no_gpu(cuda::platform(), [](int ordinal) { return cuda::probe(ordinal, false); });
  return why;
}

std::uint32_t threads_of(const EngineOptions& options) {
  return std::min(options.threads != 0 ? options.threads : cpu::default_threads(), max_threads);
}

Engine::Engine(const EngineOptions& options) {
  const Stopwatch watch;
  if (options.threads > max_threads) {
    throw InputError(
        fmt::format("{} threads are too many: the limit is {}", options.threads, max_threads));
  }
  const auto [chosen, ordinal, passed_over] = device_for(options);
  const std::vector<std::string_view> kernels(chosen.kernels.begin(), chosen.kernels.end());
  EngineOptions settled = options;
  settled.kernel =
      kernels[options.kernel.empty() ? 0 : index_of_name("kernel", options.kernel, kernels)];
  settled.threads = threads_of(options);
  context_ = chosen.backend == BackendKind::cpu ? std::make_unique<DeviceContext>(settled, chosen)
                                                : cuda::make_context(settled, chosen, ordinal);
  gpu_passed_over_ = passed_over;
  startup_seconds_ = watch.seconds();
}

Engine::Engine(Engine&&) noexcept = default;

Engine& Engine::operator=(Engine&& other) noexcept {
  Engine taken(std::move(other));
  std::swap(context_, taken.context_);
  std::swap(backend_, taken.backend_);
  gpu_passed_over_ = std::move(taken.gpu_passed_over_);
  startup_seconds_ = taken.startup_seconds_;
  return *this;
}

Engine::~Engine() {
  if (context_) {
    const GpuScope scope = context_->enter();
    backend_.reset();
    context_.reset();
  }
}

DeviceContext& context_of(const Engine& engine) { return *engine.context_; }

const Device& Engine::device() const { return context_->device(); }
const std::string& Engine::kernel() const { return context_->options().kernel; }
std::uint32_t Engine::threads() const { return context_->options().threads; }

}  // namespace ecga
