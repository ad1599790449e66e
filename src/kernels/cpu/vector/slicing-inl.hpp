// Highway includes this file once for each target.
#if defined(ECGA_CPU_SLICING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ECGA_CPU_SLICING_INL
#undef ECGA_CPU_SLICING_INL
#else
#define ECGA_CPU_SLICING_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "kernels/cpu/vector_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace ecga::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// 32-bit lanes in a line.
inline constexpr std::size_t line_lanes = line_bits / 32;
inline constexpr hn::CappedTag<std::uint32_t, line_lanes> u32;
using Vec = hn::Vec<decltype(u32)>;
inline constexpr std::size_t lanes = hn::MaxLanes(u32);

/// For Highway's loads and stores alone, which may alias anything.
HWY_INLINE std::uint32_t* lanes_of(Word* words) { return reinterpret_cast<std::uint32_t*>(words); }
HWY_INLINE Vec load(const Word* words, std::size_t lane) {
  return hn::Load(u32, reinterpret_cast<const std::uint32_t*>(words) + lane);
}
HWY_INLINE void store(Vec bits, Word* words, std::size_t lane) {
  hn::Store(bits, u32, lanes_of(words) + lane);
}

/// Transposes 16 rows of 16 lanes. The strides are in lanes.
HWY_INLINE void transpose_square(const std::uint32_t* from, std::size_t from_stride,
                                 std::uint32_t* to, std::size_t to_stride) {
  alignas(line_bytes) std::array<std::array<std::uint32_t, 4 * line_lanes>, 4> fours;
  alignas(line_bytes) std::array<std::uint32_t, line_lanes * line_lanes> all;
  for (std::size_t r = 0; r < 4; ++r) {
    for (std::size_t lane = 0; lane < line_lanes; lane += lanes) {
      const std::uint32_t* first = from + (r * from_stride) + lane;
      hn::StoreInterleaved4(hn::Load(u32, first), hn::Load(u32, first + (4 * from_stride)),
                            hn::Load(u32, first + (8 * from_stride)),
                            hn::Load(u32, first + (12 * from_stride)), u32, &fours[r][4 * lane]);
    }
  }
  for (std::size_t i = 0; i < 4 * line_lanes; i += lanes) {
    hn::StoreInterleaved4(hn::Load(u32, &fours[0][i]), hn::Load(u32, &fours[1][i]),
                          hn::Load(u32, &fours[2][i]), hn::Load(u32, &fours[3][i]), u32,
                          &all[4 * i]);
  }
  for (std::size_t r = 0; r < line_lanes; ++r) {
    for (std::size_t lane = 0; lane < line_lanes; lane += lanes) {
      hn::Store(hn::Load(u32, &all[(r * line_lanes) + lane]), u32, to + (r * to_stride) + lane);
    }
  }
}

/// Swaps the bits of `low` outside `mask` with those of `high` inside it.
template <int shift>
HWY_INLINE void swap_bits(Vec& low, Vec& high, std::uint32_t mask) {
  const Vec inside = hn::Set(u32, mask);
  const Vec down = hn::ShiftRight<shift>(low);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // Only here does IfVecThenElse choose bit by bit.
  low = hn::IfVecThenElse(inside, low, hn::ShiftLeft<shift>(high));
  high = hn::IfVecThenElse(inside, down, high);
#else
  const Vec differ = hn::And(inside, hn::Xor(down, high));
  low = hn::Xor(low, hn::ShiftLeft<shift>(differ));
  high = hn::Xor(high, differ);
#endif
}

/// In every byte, swaps bit j of vector i with bit i of vector j.
HWY_INLINE void transpose_bytes(std::array<Vec, 8>& v) {
  for (std::size_t i = 0; i < 4; ++i) {
    swap_bits<4>(v[i], v[i + 4], 0x0f0f0f0fU);
  }
  for (std::size_t i = 0; i < 4; ++i) {
    swap_bits<2>(v[i + (i & 2U)], v[i + (i & 2U) + 2], 0x33333333U);
  }
  for (std::size_t i = 0; i < 4; ++i) {
    swap_bits<1>(v[2 * i], v[(2 * i) + 1], 0x55555555U);
  }
}

/// In every lane, swaps byte j of the i-th vector with byte i of the j-th.
HWY_INLINE void transpose_lanes(Vec& a, Vec& b, Vec& c, Vec& d) {
  swap_bits<16>(a, c, 0x0000ffffU);
  swap_bits<16>(b, d, 0x0000ffffU);
  swap_bits<8>(a, b, 0x00ff00ffU);
  swap_bits<8>(c, d, 0x00ff00ffU);
}

/// Slices numbers of up to 8 * bytes bits, and passes put(bit, lane, vector) each result. All of
/// a lane is read before any of it is put. What `bytes` leaves unused is compiled away.
template <std::size_t bytes, class Put>
HWY_INLINE void slice_bytes(const std::uint32_t* numbers, const Put& put) {
  for (std::size_t lane = 0; lane < line_lanes; lane += lanes) {
    std::array<std::array<Vec, 8>, 4> v;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      for (std::size_t byte = 0; byte < 4; ++byte) {
        v[byte][i] = hn::Load(u32, numbers + (((8 * byte) + i) * line_lanes) + lane);
      }
      transpose_lanes(v[0][i], v[1][i], v[2][i], v[3][i]);
    }
#pragma GCC unroll 4
    for (std::size_t byte = 0; byte < bytes; ++byte) {
      transpose_bytes(v[byte]);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        put((8 * byte) + i, lane, v[byte][i]);
      }
    }
  }
}

inline void slice(const std::uint32_t* numbers, std::span<Word* const> rows, std::size_t offset) {
  const auto put = [&](std::size_t bit, std::size_t lane, Vec bits) HWY_ATTR {
    if (bit < rows.size()) {
      store(bits, rows[bit] + offset, lane);
    }
  };
  if (rows.size() <= 8) {
    slice_bytes<1>(numbers, put);
  } else {
    slice_bytes<4>(numbers, put);
  }
}

template <std::size_t bytes>
HWY_INLINE void unslice_bytes(const Word* lines, std::size_t stride, std::size_t bits,
                              std::uint32_t* numbers) {
  for (std::size_t lane = 0; lane < line_lanes; lane += lanes) {
    std::array<std::array<Vec, 8>, 4> v;
#pragma GCC unroll 4
    for (std::size_t byte = 0; byte < 4; ++byte) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) {
        const std::size_t bit = (8 * byte) + i;
        v[byte][i] =
            byte < bytes && bit < bits ? load(lines + (bit * stride), lane) : hn::Zero(u32);
      }
      if (byte < bytes) {
        transpose_bytes(v[byte]);
      }
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
      transpose_lanes(v[0][i], v[1][i], v[2][i], v[3][i]);
      for (std::size_t byte = 0; byte < 4; ++byte) {
        hn::Store(v[byte][i], u32, numbers + (((8 * byte) + i) * line_lanes) + lane);
      }
    }
  }
}

inline void unslice(const Word* lines, std::size_t stride, std::size_t bits,
                    std::uint32_t* numbers) {
  if (bits <= 16) {
    unslice_bytes<2>(lines, stride, bits, numbers);
  } else {
    unslice_bytes<4>(lines, stride, bits, numbers);
  }
}

}  // namespace ecga::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
