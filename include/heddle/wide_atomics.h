// The atomics of compute capability 9.0: sums of vectors in global memory, which are atomic element by element, and
// exchanges of 16 bytes.
#pragma once

#include "../vector_types.h"
#include "attributes.h"
#include "c_library.h"

#if __HEDDLE_ARCH_AT_LEAST(900)
namespace __heddle {
template <class Value>
struct SixteenBytes
    : std::enable_if<sizeof(Value) == 16 && alignof(Value) >= 16 && __is_trivially_copyable(Value), Value> {};

struct Halves {
  unsigned long long low, high;
};
}  // namespace __heddle

#define __HEDDLE_WIDE_ATOMICS(suffix, scope)                                                                         \
  __HEDDLE_DEVICE float2 atomicAdd##suffix(float2* address, float2 value) {                                          \
    asm volatile("atom" scope ".add.v2.f32 {%0, %1}, [%2], {%0, %1};"                                                \
                 : "+f"(value.x), "+f"(value.y)                                                                      \
                 : "l"(address)                                                                                      \
                 : "memory");                                                                                        \
    return value;                                                                                                    \
  }                                                                                                                  \
  __HEDDLE_DEVICE float4 atomicAdd##suffix(float4* address, float4 value) {                                          \
    asm volatile("atom" scope ".add.v4.f32 {%0, %1, %2, %3}, [%4], {%0, %1, %2, %3};"                                \
                 : "+f"(value.x), "+f"(value.y), "+f"(value.z), "+f"(value.w)                                        \
                 : "l"(address)                                                                                      \
                 : "memory");                                                                                        \
    return value;                                                                                                    \
  }                                                                                                                  \
  template <class Value>                                                                                             \
  __HEDDLE_DEVICE typename __heddle::SixteenBytes<Value>::type atomicExch##suffix(Value* address, Value value) {     \
    auto bits = __builtin_bit_cast(__heddle::Halves, value);                                                         \
    asm volatile("{ .reg .b128 v; mov.b128 v, {%0, %1}; atom" scope ".exch.b128 v, [%2], v; mov.b128 {%0, %1}, v; }" \
                 : "+l"(bits.low), "+l"(bits.high)                                                                   \
                 : "l"(address)                                                                                      \
                 : "memory");                                                                                        \
    return __builtin_bit_cast(Value, bits);                                                                          \
  }                                                                                                                  \
  template <class Value>                                                                                             \
  __HEDDLE_DEVICE typename __heddle::SixteenBytes<Value>::type atomicCAS##suffix(Value* address, Value expected,     \
                                                                                 Value value) {                      \
    auto bits = __builtin_bit_cast(__heddle::Halves, value), old = __builtin_bit_cast(__heddle::Halves, expected);   \
    asm volatile("{ .reg .b128 v, e; mov.b128 v, {%0, %1}; mov.b128 e, {%3, %4}; atom" scope                         \
                 ".cas.b128 v, [%2], e, v; mov.b128 {%0, %1}, v; }"                                                  \
                 : "+l"(bits.low), "+l"(bits.high)                                                                   \
                 : "l"(address), "l"(old.low), "l"(old.high)                                                         \
                 : "memory");                                                                                        \
    return __builtin_bit_cast(Value, bits);                                                                          \
  }
__HEDDLE_WIDE_ATOMICS(, "")
__HEDDLE_WIDE_ATOMICS(_block, ".cta")
__HEDDLE_WIDE_ATOMICS(_system, ".sys")
#undef __HEDDLE_WIDE_ATOMICS
#endif
