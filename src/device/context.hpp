#pragma once

#include <cstdint>
#include <ecga/engine.hpp>
#include <string_view>

#include "device/cuda/scope.hpp"
#include "device/thread_pool.hpp"

namespace ecga {
namespace cuda {
class Context;
}  // namespace cuda

/// The program, its libraries and its stacks.
inline constexpr std::uint64_t process_bytes = std::uint64_t{9} << 20U;

/// The bytes that some work takes.
struct MemoryUse {
  std::uint64_t device = 0;  ///< On the GPU, if there is one, and otherwise on the host.
  std::uint64_t host = 0;    ///< On the host in any case.
};

/// What an Engine lends to any optimiser: a device with its memory, and the host's threads. This
/// class is the CPU's, and cuda::Context adds a GPU's stream.
class DeviceContext {
 public:
  /// `options.kernel` is one of the device's, and `options.threads` is positive.
  DeviceContext(EngineOptions options, Device device);
  DeviceContext(const DeviceContext&) = delete;
  DeviceContext& operator=(const DeviceContext&) = delete;
  virtual ~DeviceContext() = default;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const EngineOptions& options() const { return options_; }
  [[nodiscard]] ThreadPool pool() const { return ThreadPool(options_.threads); }

  [[nodiscard]] bool on_gpu() const { return device_.backend == BackendKind::cuda; }
  /// Makes its GPU, if it has one, the calling thread's, and gives the caller's back at the end of
  /// the scope. An optimiser holds one for as long as it lives, before its other members.
  [[nodiscard]] virtual GpuScope enter() const { return GpuScope(nullptr); }
  /// Null on the CPU. Use it within enter().
  [[nodiscard]] virtual cuda::Context* gpu() { return nullptr; }

  /// Bytes that a run may take on the device, those held from earlier runs included.
  [[nodiscard]] std::uint64_t memory_available() const;
  /// The measured peak so far.
  [[nodiscard]] virtual std::uint64_t memory_peak() const;
  /// As the free function of this name, for the device and for the host.
  void require_memory(MemoryUse use, std::string_view what, std::string_view advice = {}) const;

 private:
  /// The same as memory_available(), but for the user's limit.
  [[nodiscard]] virtual std::uint64_t memory_usable() const;

  EngineOptions options_;
  Device device_;
};

[[nodiscard]] DeviceContext& context_of(const Engine& engine);

/// How many an engine with these options would have, for work that comes before its start.
[[nodiscard]] std::uint32_t threads_of(const EngineOptions& options);

/// Bytes that a run may take in one place.
struct MemoryBudget {
  std::uint64_t available = 0;
  std::string_view name = "memory";
};

/// Throws an InputError that starts with `what`, such as "a run of 9 strings", unless `needed`
/// bytes fit. `advice` says what to lower.
void require_memory(const MemoryBudget& budget, std::uint64_t needed, std::string_view what,
                    std::string_view advice = {});

}  // namespace ecga
