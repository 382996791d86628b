// atomicAdd and its family, at device scope and as `_block` and `_system`.
//
// The hardware orders none of them, but programs build locks from them, so the compiler must move no access across
// one. clang's __nvvm_atom builtins do just that. They get scopes, and the fences around a compare-and-swap, wrong.
#pragma once

#include "attributes.h"

namespace __heddle {
template <class Value>
__HEDDLE_DEVICE Value compare_and_swap(Value* address, Value expected, Value value) {
  asm volatile("" ::: "memory");
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  asm volatile("" ::: "memory");
  return expected;
}
}  // namespace __heddle

#define __HEDDLE_ATOMIC_ASM(name, Type, instruction, constraint)                                  \
  __HEDDLE_DEVICE Type name(Type* address, Type value) {                                          \
    asm volatile(instruction " %0, [%1], %0;" : "+" constraint(value) : "l"(address) : "memory"); \
    return value;                                                                                 \
  }
#define __HEDDLE_CAS_ASM(name, Type, instruction, constraint)           \
  __HEDDLE_DEVICE Type name(Type* address, Type expected, Type value) { \
    asm volatile(instruction " %0, [%1], %2, %0;"                       \
                 : "+" constraint(value)                                \
                 : "l"(address), constraint(expected)                   \
                 : "memory");                                           \
    return value;                                                       \
  }

#if __HEDDLE_ARCH_AT_LEAST(600)
#define __HEDDLE_SCOPES(define, name, Type, operation, constraint) \
  define(name##_block, Type, "atom.cta." operation, constraint)    \
      define(name##_system, Type, "atom.sys." operation, constraint)
#else
#define __HEDDLE_SCOPES(define, name, Type, operation, constraint)
#endif

// `Operand` is the type that clang's builtin takes.
#define __HEDDLE_ATOMIC(name, Type, builtin, Operand, operation, constraint)                                   \
  __HEDDLE_DEVICE Type name(Type* address, Type value) {                                                       \
    return __builtin_bit_cast(                                                                                 \
        Type, __nvvm_atom_##builtin(reinterpret_cast<Operand*>(address), __builtin_bit_cast(Operand, value))); \
  }                                                                                                            \
  __HEDDLE_SCOPES(__HEDDLE_ATOMIC_ASM, name, Type, operation, constraint)

#define __HEDDLE_BITWISE_ATOMIC(name, builtin, operation)                      \
  __HEDDLE_ATOMIC(name, int, builtin##_gen_i, int, operation ".b32", "r")      \
  __HEDDLE_ATOMIC(name, unsigned, builtin##_gen_i, int, operation ".b32", "r") \
  __HEDDLE_ATOMIC(name, unsigned long long, builtin##_gen_ll, long long, operation ".b64", "l")

#define __HEDDLE_COMPARING_ATOMIC(name, operation)                                        \
  __HEDDLE_ATOMIC(name, int, operation##_gen_i, int, #operation ".s32", "r")              \
  __HEDDLE_ATOMIC(name, unsigned, operation##_gen_ui, unsigned, #operation ".u32", "r")   \
  __HEDDLE_ATOMIC(name, long long, operation##_gen_ll, long long, #operation ".s64", "l") \
  __HEDDLE_ATOMIC(name, unsigned long long, operation##_gen_ull, unsigned long long, #operation ".u64", "l")

#define __HEDDLE_CAS(Type, operation, constraint)                            \
  __HEDDLE_DEVICE Type atomicCAS(Type* address, Type expected, Type value) { \
    return __heddle::compare_and_swap(address, expected, value);             \
  }                                                                          \
  __HEDDLE_SCOPES(__HEDDLE_CAS_ASM, atomicCAS, Type, operation, constraint)

#define __HEDDLE_SUBTRACT(scope)                                                                                       \
  __HEDDLE_DEVICE int atomicSub##scope(int* address, int value) { return atomicAdd##scope(address, int(0U - value)); } \
  __HEDDLE_DEVICE unsigned atomicSub##scope(unsigned* address, unsigned value) {                                       \
    return atomicAdd##scope(address, 0U - value);                                                                      \
  }

__HEDDLE_ATOMIC(atomicAdd, int, add_gen_i, int, "add.s32", "r")
__HEDDLE_ATOMIC(atomicAdd, unsigned, add_gen_i, int, "add.u32", "r")
__HEDDLE_ATOMIC(atomicAdd, unsigned long long, add_gen_ll, long long, "add.u64", "l")
__HEDDLE_ATOMIC(atomicAdd, float, add_gen_f, float, "add.f32", "f")
__HEDDLE_ATOMIC(atomicInc, unsigned, inc_gen_ui, unsigned, "inc.u32", "r")
__HEDDLE_ATOMIC(atomicDec, unsigned, dec_gen_ui, unsigned, "dec.u32", "r")
__HEDDLE_ATOMIC(atomicExch, float, xchg_gen_i, int, "exch.b32", "f")
__HEDDLE_ATOMIC(atomicAnd, long long, and_gen_ll, long long, "and.b64", "l")
__HEDDLE_ATOMIC(atomicOr, long long, or_gen_ll, long long, "or.b64", "l")
__HEDDLE_ATOMIC(atomicXor, long long, xor_gen_ll, long long, "xor.b64", "l")
__HEDDLE_BITWISE_ATOMIC(atomicExch, xchg, "exch")
__HEDDLE_BITWISE_ATOMIC(atomicAnd, and, "and")
__HEDDLE_BITWISE_ATOMIC(atomicOr, or, "or")
__HEDDLE_BITWISE_ATOMIC(atomicXor, xor, "xor")
__HEDDLE_COMPARING_ATOMIC(atomicMin, min)
__HEDDLE_COMPARING_ATOMIC(atomicMax, max)
__HEDDLE_CAS(int, "cas.b32", "r")
__HEDDLE_CAS(unsigned, "cas.b32", "r")
__HEDDLE_CAS(unsigned long long, "cas.b64", "l")
__HEDDLE_SUBTRACT()

#if __HEDDLE_ARCH_AT_LEAST(600)
// Programs written for older GPUs define this one themselves.
__HEDDLE_REPLACEABLE
__HEDDLE_DEVICE double atomicAdd(double* address, double value) { return __nvvm_atom_add_gen_d(address, value); }
__HEDDLE_SCOPES(__HEDDLE_ATOMIC_ASM, atomicAdd, double, "add.f64", "d")
__HEDDLE_SUBTRACT(_block)
__HEDDLE_SUBTRACT(_system)
#endif

#if __HEDDLE_ARCH_AT_LEAST(700)
__HEDDLE_CAS_ASM(atomicCAS, unsigned short, "atom.cas.b16", "h")
#endif

#undef __HEDDLE_ATOMIC_ASM
#undef __HEDDLE_CAS_ASM
#undef __HEDDLE_SCOPES
#undef __HEDDLE_ATOMIC
#undef __HEDDLE_BITWISE_ATOMIC
#undef __HEDDLE_COMPARING_ATOMIC
#undef __HEDDLE_CAS
#undef __HEDDLE_SUBTRACT
