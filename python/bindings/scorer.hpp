#pragma once

#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "python/bindings/call.hpp"
#include "python/bindings/gpu.hpp"

namespace ecga::python {

/// The fields of ecga._function.Function.
struct Function {
  /// score(rows, values) fills the NumPy array `values`, or else returns an array on the GPU.
  nb::object score;
  std::uint32_t length = 0;
  bool reals = false;  ///< Whether a row holds doubles, and not bytes of 0 and 1.
  bool minimize = false;
  bool takes_gpu_arrays = false;
};

/// Hands batches to a Function during one Call. Once that has failed, every value is NaN, so the
/// step in progress ends soon and the best so far stands.
class Scorer {
 public:
  /// Writes `count` rows of the batch, from row `first`, a multiple of 64.
  using Fill = std::function<void(std::size_t first, std::size_t count, void* rows)>;

  /// `engine_has_gpu`: the engine's GPU is the current one.
  Scorer(const Function& function, Call& call, bool engine_has_gpu);

  [[nodiscard]] const Function& function() const { return function_; }
  /// Whether the function gets its rows on the GPU.
  [[nodiscard]] bool uses_gpu() const { return gpu_ != nullptr; }

  /// `fill` and `values` are on the host.
  void score(const Fill& fill, std::span<double> values);
  /// `fill` queues its work on the stream of `gpu`, where `values` are too.
  void score(const Gpu& gpu, const Fill& fill, std::size_t count, double* values);

  /// Called when NaN first stands in for a value that the function did not give.
  std::function<void()> on_failure;
  /// How many times it has.
  [[nodiscard]] std::uint64_t unscored() const { return unscored_; }

 private:
  /// Memory that serves batch after batch, unless Python still holds it.
  class Recycled {
   public:
    const std::shared_ptr<void>& take(std::size_t bytes, const Gpu* gpu = nullptr);

   private:
    std::shared_ptr<void> memory_;
    std::size_t bytes_ = 0;
  };

  struct Answer {
    std::span<const double> on_host;
    nb::ndarray<nb::ro> on_gpu;  ///< If it is valid, it holds the values instead.
  };

  [[nodiscard]] std::size_t row_bytes() const;
  [[nodiscard]] Answer ask(const std::shared_ptr<void>& rows, std::size_t count, const Gpu* gpu);

  const Function& function_;
  Call& call_;
  std::unique_ptr<Gpu> gpu_;
  Recycled host_rows_;
  Recycled host_values_;
  Recycled gpu_rows_;
  Recycled gpu_values_;
  std::uint64_t unscored_ = 0;
};

}  // namespace ecga::python
