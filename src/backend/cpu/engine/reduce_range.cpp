// The reductions of bulk copies. One compare-and-swap publishes all the elements in 8 bytes.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "backend/cpu/engine/tensor_copy.h"

namespace heddle::cpu {
namespace {

using abi::TensorElement;
using std::bit_cast;

template <class T, class Combine>
void combine_range(std::byte* to, const std::byte* from, size_t bytes, Combine combine) {
  constexpr size_t kWordBytes = 8;
  using Word = std::array<T, kWordBytes / sizeof(T)>;
  size_t at = 0;
  auto update = [&]<class Bits, class Elements>(Bits* place, Elements values) {
    std::memcpy(&values, from + at, sizeof values);
    for (Bits old = __atomic_load_n(place, __ATOMIC_RELAXED);;) {
      auto elements = bit_cast<Elements>(old);
      for (size_t i = 0; i < elements.size(); ++i) elements[i] = T(combine(elements[i], values[i]));
      if (__atomic_compare_exchange_n(place, &old, bit_cast<Bits>(elements), false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        break;
    }
  };
  using Alone = std::conditional_t<sizeof(T) == 2, uint16_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
  for (; at + kWordBytes <= bytes; at += kWordBytes) update(reinterpret_cast<uint64_t*>(to + at), Word());
  for (; at < bytes; at += sizeof(T)) update(reinterpret_cast<Alone*>(to + at), std::array<T, 1>());
}

template <class T>
void reduce_integers(CopyKind kind, std::byte* to, const std::byte* from, size_t bytes) {
  using Unsigned = std::make_unsigned_t<T>;
  auto with = [&](auto combine) { combine_range<T>(to, from, bytes, combine); };
  switch (kind) {
    case CopyKind::Add: return with([](Unsigned a, Unsigned b) { return a + b; });
    case CopyKind::Min: return with([](T a, T b) { return std::min(a, b); });
    case CopyKind::Max: return with([](T a, T b) { return std::max(a, b); });
    case CopyKind::Inc: return with([](Unsigned a, Unsigned b) { return a >= b ? 0 : a + 1; });
    case CopyKind::Dec: return with([](Unsigned a, Unsigned b) { return a == 0 || a > b ? b : a - 1; });
    case CopyKind::And: return with(std::bit_and());
    case CopyKind::Or: return with(std::bit_or());
    default: return with(std::bit_xor());
  }
}

template <int exponent_bits>
struct ShortFloat {
  static constexpr int kFractionBits = 15 - exponent_bits, kDropped = 23 - kFractionBits,
                       kBias = (1 << (exponent_bits - 1)) - 1;
  static constexpr uint32_t kInfinity = 0x8000 - (1 << kFractionBits);
  /// From a float whose bits are these, shifted, to the value.
  static constexpr float kScale = bit_cast<float>(uint32_t(254 - kBias) << 23);

  static float widen(uint32_t bits) {
    uint32_t size = bits & 0x7FFF;
    float value =
        size >= kInfinity ? bit_cast<float>(size << kDropped | 0x7F800000) : bit_cast<float>(size << kDropped) * kScale;
    return bits & 0x8000 ? -value : value;
  }

  /// Requires a value with no bits below the format's least subnormal, as a sum of two has none.
  static uint16_t narrow(float value) {
    if (std::isnan(value)) return 0x7FFF;
    auto size = bit_cast<uint32_t>(std::abs(value) / kScale);
    size = (size + (1 << (kDropped - 1)) - 1 + (size >> kDropped & 1)) >> kDropped;
    return uint16_t(std::min(size, kInfinity) | std::signbit(value) << 15);
  }

  static void reduce(CopyKind kind, std::byte* to, const std::byte* from, size_t bytes) {
    combine_range<uint16_t>(to, from, bytes, [kind](uint16_t old, uint16_t other) {
      float a = widen(old), b = widen(other);
      if (kind == CopyKind::Add) return narrow(a + b);
      if (a == b) return uint16_t(kind == CopyKind::Min ? old | other : old & other);  // -0 is less than +0.
      return narrow(std::isnan(a) || (kind == CopyKind::Min ? b < a : b > a) ? b : a);
    });
  }
};

float flushed(float value) { return std::abs(value) < 0x1p-126F ? std::copysign(0.0F, value) : value; }
/// A GPU passes a double's NaN on as it is, and picks its sign where it makes one.
double add_keeping_nan(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(b) ? b : a;
  return std::isnan(a + b) ? bit_cast<double>(0xFFF8ULL << 48) : a + b;
}
float canonical(float value) { return std::isnan(value) ? bit_cast<float>(0x7FFFFFFF) : value; }

}  // namespace

bool can_reduce(CopyKind kind, TensorElement element) {
  using enum CopyKind;
  switch (element) {
    case TensorElement::U32: return true;
    case TensorElement::S32:
    case TensorElement::U64: return kind != Inc && kind != Dec;
    case TensorElement::S64: return kind == Min || kind == Max;
    case TensorElement::F16:
    case TensorElement::Bf16: return kind <= Max;
    default: return kind == Add && abi::element_bytes(element) >= 4;
  }
}

void reduce_range(CopyKind kind, TensorElement element, std::byte* to, const std::byte* from, size_t bytes) {
  switch (element) {
    case TensorElement::U32: return reduce_integers<uint32_t>(kind, to, from, bytes);
    case TensorElement::S32: return reduce_integers<int32_t>(kind, to, from, bytes);
    case TensorElement::U64: return reduce_integers<uint64_t>(kind, to, from, bytes);
    case TensorElement::S64: return reduce_integers<int64_t>(kind, to, from, bytes);
    case TensorElement::F16: return ShortFloat<5>::reduce(kind, to, from, bytes);
    case TensorElement::Bf16: return ShortFloat<8>::reduce(kind, to, from, bytes);
    case TensorElement::F64: return combine_range<double>(to, from, bytes, add_keeping_nan);
    case TensorElement::F32:
    case TensorElement::Tf32:
      return combine_range<float>(to, from, bytes, [](float a, float b) { return canonical(a + b); });
    case TensorElement::F32Ftz:
    case TensorElement::Tf32Ftz:
      return combine_range<float>(to, from, bytes,
                                  [](float a, float b) { return canonical(flushed(flushed(a) + flushed(b))); });
    default: assert(false && "no reduction takes integers of under 32 bits");
  }
}

}  // namespace heddle::cpu
