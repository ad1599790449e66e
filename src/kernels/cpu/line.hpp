#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

// The CPU kernels work on lines of 512 bits: one cache line, and one to sixteen vectors.
namespace ecga::cpu {

static_assert(std::endian::native == std::endian::little, "lines are read as 32 and as 64 bits");

using Word = std::uint64_t;

inline constexpr std::size_t line_bits = 512;
inline constexpr std::size_t line_words = line_bits / 64;
inline constexpr std::size_t line_bytes = line_bits / 8;

/// Slicing turns 512 numbers into one line for each of their bits. The number in `slot` takes this
/// place in each line: in that order no bit has to leave its 32-bit lane.
constexpr std::size_t place_of_slot(std::size_t slot) { return (32 * (slot % 16)) + (slot / 16); }

/// Scratch memory that starts on a line and is not initialised, so that its pages are first touched
/// by the threads that fill it.
template <class T>
class Buffer {
 public:
  /// Makes room for `size` items. What it held is lost if it has to grow.
  T* reserve(std::size_t size) {
    if (size > capacity_) {
      *this = {};
      items_.reset(static_cast<T*>(::operator new(size * sizeof(T), alignment)));
      capacity_ = size;
    }
    return data();
  }

  [[nodiscard]] T* data() const { return items_.get(); }

 private:
  static constexpr std::align_val_t alignment{line_bytes};
  struct Free {
    void operator()(T* items) const { ::operator delete(items, alignment); }
  };

  std::unique_ptr<T, Free> items_;
  std::size_t capacity_ = 0;
};

}  // namespace ecga::cpu
