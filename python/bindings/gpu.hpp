#pragma once

#include <cstddef>
#include <cstdint>
#include <ecga/bit_matrix.hpp>
#include <ecga/score.hpp>
#include <memory>

namespace ecga::python {

/// Numbers on the GPU, of any real type that DLPack names.
struct Column {
  enum class Kind : std::uint8_t { integer = 0, natural = 1, real = 2, bfloat = 4, boolean = 6 };

  const void* data = nullptr;
  std::int64_t stride = 1;  ///< In items.
  Kind kind = Kind::real;
  std::uint8_t bits = 64;
};

/// What a Python function's arrays need of the current GPU. Work is queued on one stream.
class Gpu {
 public:
  virtual ~Gpu() = default;

  /// CUDA's number for it.
  [[nodiscard]] virtual int ordinal() const = 0;
  /// Memory that may outlive the stream and the engine.
  [[nodiscard]] virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;

  /// Either side may be the host's. It waits until the copy is done.
  virtual void copy(void* target, const void* source, std::size_t bytes) const = 0;
  /// As in rows.hpp.
  virtual void unpack(BitView strings, std::uint8_t* rows) const = 0;
  virtual void convert(Column column, std::size_t count, double* values) const = 0;
  /// Replaces each of `count` doubles by its score_of().
  virtual void rank(Score* values, std::size_t count, Sense sense) const = 0;

  virtual void wait() const = 0;
  /// For all streams, those of other libraries too.
  virtual void wait_for_all() const = 0;
};

/// For a `cudaStream_t`. Null in a build without CUDA.
[[nodiscard]] std::unique_ptr<Gpu> make_gpu(void* stream);

}  // namespace ecga::python
