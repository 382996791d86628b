// Turns the cores of a `wgmma`'s operands into floats, which hold each element exactly, as they do the product of two.
// Only multiply_rows.cpp includes this, once for each instruction set.
#pragma once

#include <utility>

#include "abi/cooperation_abi.h"
#include "backend/cpu/engine/product/matrix_descriptor.h"

namespace heddle::cpu {
namespace {  // NOLINT(cert-dcl59-cpp): each instruction set must have copies of its own.

using abi::MatrixElement;

template <class T, int kCount>
using Vector [[gnu::vector_size(kCount * sizeof(T))]] = T;

template <class V>
[[gnu::always_inline]] inline V load(const void* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
[[gnu::always_inline]] inline void store(void* to, V value) {
  __builtin_memcpy(to, &value, sizeof value);
}

/// Element `i` of the result is element `pick(i)` of `low` followed by `high`.
template <int kCount, class V, class Pick>
auto shuffle(V low, V high, Pick) {
  return [&]<int... kI>(std::integer_sequence<int, kI...>) {
    return __builtin_shufflevector(low, high, Pick{}(kI)...);
  }(std::make_integer_sequence<int, kCount>());
}

template <int kCount>
Vector<float, kCount> from_halves(Vector<uint16_t, kCount> bits) {
  return __builtin_convertvector(__builtin_bit_cast(Vector<_Float16, kCount>, bits), Vector<float, kCount>);
}

/// Where the lines of an operand's cores lie, for one tile of eight rows or columns at a time.
class TileLines {
 public:
  static constexpr uint32_t kLines = MatrixDescriptor::kCoreLines;

  TileLines(const std::byte* shared, uint64_t descriptor, bool is_transposed, uint32_t pieces)
      : shared_(shared),
        base_(shared),
        matrix_(descriptor, is_transposed),
        is_transposed_(is_transposed),
        pieces_(pieces) {
    uint32_t period = matrix_.span == MatrixDescriptor::kPieceBytes ? 1 : kLines * matrix_.span;
    repeats_ = is_transposed ? ((matrix_.panel_stride & (period - 1)) | (matrix_.start & (matrix_.span - 1)) |
                                (matrix_.core_stride & (matrix_.span - 1))) == 0
                             : (matrix_.core_stride & (period - 1)) == 0;
    if (repeats_) list(0);
  }

  /// Where the strides are whole periods of the swizzle, as they usually are, each tile lies like the first.
  void move_to(uint32_t tile) {
    if (!repeats_) return list(tile);
    uint32_t byte = is_transposed_ ? tile * MatrixDescriptor::kPieceBytes : 0;
    flip_ = byte & (matrix_.span - 1);
    base_ = shared_ + (is_transposed_ ? (byte >> __builtin_ctz(matrix_.span)) * matrix_.panel_stride
                                      : tile * matrix_.core_stride);
  }

  const std::byte* line(uint32_t piece, uint32_t index) const { return base_ + (offsets_[piece][index] ^ flip_); }
  bool is_transposed() const { return is_transposed_; }
  uint32_t pieces() const { return pieces_; }

 private:
  void list(uint32_t tile) {
    for (uint32_t piece = 0; piece < pieces_; ++piece)
      for (uint32_t index = 0; index < kLines; ++index)
        offsets_[piece][index] =
            matrix_.offset_of((is_transposed_ ? piece : tile) * kLines + index, is_transposed_ ? tile : piece);
  }

  const std::byte *shared_, *base_;
  const MatrixDescriptor matrix_;
  const bool is_transposed_;
  const uint32_t pieces_;  ///< Cores along k.
  bool repeats_;
  uint32_t flip_ = 0;
  uint32_t offsets_[4][kLines];
};

template <MatrixElement kType>
struct Core {
  static constexpr int kBytes = kType == MatrixElement::TF32 ? 4 : kType <= MatrixElement::BF16 ? 2 : 1;
  static constexpr int kDepth = MatrixDescriptor::kPieceBytes / kBytes, kCount = MatrixDescriptor::kCoreLines * kDepth;
  using Bits = std::conditional_t<kBytes == 4, uint32_t, std::conditional_t<kBytes == 2, uint16_t, uint8_t>>;
  using Whole = Vector<Bits, kCount>;

  /// So many lines of a core, from `first`.
  template <int kLines = MatrixDescriptor::kCoreLines>
  [[gnu::always_inline]] static auto gather(const TileLines& lines, uint32_t piece, uint32_t first = 0) {
    if constexpr (kLines == 1) {
      return load<Vector<Bits, kDepth>>(lines.line(piece, first));
    } else {
      return shuffle<kLines * kDepth>(gather<kLines / 2>(lines, piece, first),
                                      gather<kLines / 2>(lines, piece, first + kLines / 2), [](int i) { return i; });
    }
  }

  /// Writes `kDepth` steps of k, each the numbers of eight rows or columns. Columns go even ones first, as lanes hold
  /// them. Of single bits it takes one from each byte.
  template <bool kIsTransposed, bool kHasColumns>
  static void decode(Whole core, unsigned bit, float* numbers) {
    Whole steps = shuffle<kCount>(core, core, [](int i) {
      int k = i / 8, across = kHasColumns ? i % 4 * 2 + i % 8 / 4 : i % 8;
      return kIsTransposed ? k * kDepth + across : across * kDepth + k;
    });
    store(numbers, to_floats<kCount>(steps, bit));
  }

  template <int kSize>
  static Vector<float, kSize> to_floats(Vector<Bits, kSize> bits, unsigned bit) {
    using Floats = Vector<float, kSize>;
    using Words = Vector<uint32_t, kSize>;
    using Halves = Vector<uint16_t, kSize>;
    using enum MatrixElement;
    if constexpr (kType == F16) {
      return from_halves<kSize>(bits);
    } else if constexpr (kType == BF16) {
      return __builtin_bit_cast(Floats, __builtin_convertvector(bits, Words) << 16);
    } else if constexpr (kType == TF32) {
      return __builtin_bit_cast(Floats, bits & ~0x1FFFU);
    } else if constexpr (kType == E5M2) {
      return from_halves<kSize>(__builtin_convertvector(bits, Halves) << 8);
    } else if constexpr (kType == E4M3) {
      Halves wide = __builtin_convertvector(bits, Halves), size = wide & 0x7F;
      Halves nan = __builtin_bit_cast(Halves, size == 0x7F) & 0x7E00;
      return from_halves<kSize>((wide & 0x80) << 8 | size << 7 | nan) * 0x1p8F;
    } else if constexpr (kType == S8) {
      return __builtin_convertvector(__builtin_bit_cast(Vector<int8_t, kSize>, bits), Floats);
    } else {
      return __builtin_convertvector(kType == B1 ? bits >> Bits(bit) & 1 : bits, Floats);
    }
  }
};

/// Decodes the cores of rows or columns `8 * tile` and the seven after it.
template <MatrixElement kType, bool kHasColumns>
void decode_tile(TileLines& lines, uint32_t tile, unsigned bit, float* numbers) {
  using C = Core<kType>;
  lines.move_to(tile);
  for (uint32_t piece = 0; piece < lines.pieces(); ++piece, numbers += C::kCount) {
    if (C::kBytes == 2 && lines.is_transposed())
      C::template decode<C::kBytes == 2, kHasColumns>(C::gather(lines, piece), bit, numbers);
    else
      C::template decode<false, kHasColumns>(C::gather(lines, piece), bit, numbers);
  }
}

/// The same from two registers of a warp, each of which is a core.
template <MatrixElement kType, bool kHasColumns>
void decode_registers(const uint32_t* first, const uint32_t* second, unsigned bit, float* numbers) {
  using C = Core<kType>;
  C::template decode<false, kHasColumns>(load<typename C::Whole>(first), bit, numbers);
  C::template decode<false, kHasColumns>(load<typename C::Whole>(second), bit, numbers + C::kCount);
}

/// Calls `visit.operator()<type>()`.
template <class Visitor>
void with_input_type(MatrixElement type, Visitor visit) {
  using enum MatrixElement;
  switch (type) {
    case F16: return visit.template operator()<F16>();
    case BF16: return visit.template operator()<BF16>();
    case TF32: return visit.template operator()<TF32>();
    case E4M3: return visit.template operator()<E4M3>();
    case E5M2: return visit.template operator()<E5M2>();
    case S8: return visit.template operator()<S8>();
    case U8: return visit.template operator()<U8>();
    default: return visit.template operator()<B1>();
  }
}

}  // namespace
}  // namespace heddle::cpu
