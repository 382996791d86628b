// The __nv_atomic functions: a relaxed operation of the given scope, between the fences that its order asks for.
#pragma once

#include "atomics.h"
#include "c_library.h"
#include "synchronization.h"
#include "wide_atomics.h"

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#if __HEDDLE_ARCH_AT_LEAST(600)
#define __HEDDLE_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM
#define __HEDDLE_AT_SCOPE(name, ...)                               \
  (scope <= __NV_THREAD_SCOPE_BLOCK    ? name##_block(__VA_ARGS__) \
   : scope <= __NV_THREAD_SCOPE_DEVICE ? name(__VA_ARGS__)         \
                                       : name##_system(__VA_ARGS__))

__HEDDLE_DEVICE void __nv_atomic_thread_fence(__HEDDLE_ORDER) {
  if (order == __NV_ATOMIC_RELAXED) return;
  if (scope <= __NV_THREAD_SCOPE_BLOCK) return __threadfence_block();
  return scope <= __NV_THREAD_SCOPE_DEVICE ? __threadfence() : __threadfence_system();
}

namespace __heddle {
template <class Value>
using Plain = typename std::remove_cv<Value>::type;

// The types that atomicExch and the like, atomicAdd, and atomicMin take in place of a value's own.
template <class Value, class Narrow = unsigned, class Wide = unsigned long long>
struct AtomicWord : std::conditional<sizeof(Value) == 4, Narrow, Wide> {
  static_assert(sizeof(Value) == 4 || sizeof(Value) == 8, "this atomic operation needs a type of 4 or 8 bytes");
};
template <class Value>
using AtomicSum = typename std::conditional<std::is_floating_point<Value>::value, AtomicWord<Value, float, double>,
                                            AtomicWord<Value>>::type;
template <class Value>
struct AtomicOrdered
    : std::conditional<std::is_signed<Value>::value, AtomicWord<Value, int, long long>, AtomicWord<Value>>::type {
  static_assert(std::is_integral<Value>::value, "an atomic minimum or maximum needs an integer type");
};

template <class Value>
struct AtomicExchanged : std::conditional<sizeof(Value) == 16 && __HEDDLE_ARCH_AT_LEAST(900), std::remove_cv<uint4>,
                                          AtomicWord<Value>>::type {};

// Fences the access that happens during its life.
struct Ordering {
  int order, scope;
  __HEDDLE_DEVICE Ordering(int order, int scope) : order(order), scope(scope) {
    if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }
  __HEDDLE_DEVICE ~Ordering() {
    if (order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
  }
};
}  // namespace __heddle

#define __HEDDLE_READ_MODIFY_WRITE(name, function, Word, sign)                                                \
  template <class Value>                                                                                      \
  __HEDDLE_DEVICE __heddle::Plain<Value> name(Value* address, __heddle::Plain<Value> value, __HEDDLE_ORDER) { \
    typedef typename __heddle::Word<__heddle::Plain<Value>>::type Operand;                                    \
    __heddle::Ordering ordering(order, scope);                                                                \
    Operand old = __HEDDLE_AT_SCOPE(function, (Operand*)address, sign __builtin_bit_cast(Operand, value));    \
    return __builtin_bit_cast(__heddle::Plain<Value>, old);                                                   \
  }
#define __HEDDLE_UPDATE(operation, ...)                                                                        \
  __HEDDLE_READ_MODIFY_WRITE(__nv_atomic_fetch_##operation, __VA_ARGS__)                                       \
  template <class Value>                                                                                       \
  __HEDDLE_DEVICE void __nv_atomic_##operation(Value* address, __heddle::Plain<Value> value, __HEDDLE_ORDER) { \
    __nv_atomic_fetch_##operation(address, value, order, scope);                                               \
  }
__HEDDLE_UPDATE(add, atomicAdd, AtomicSum, +)
__HEDDLE_UPDATE(sub, atomicAdd, AtomicSum, -)
__HEDDLE_UPDATE(and, atomicAnd, AtomicWord, +)
__HEDDLE_UPDATE(or, atomicOr, AtomicWord, +)
__HEDDLE_UPDATE(xor, atomicXor, AtomicWord, +)
__HEDDLE_UPDATE(min, atomicMin, AtomicOrdered, +)
__HEDDLE_UPDATE(max, atomicMax, AtomicOrdered, +)
__HEDDLE_READ_MODIFY_WRITE(__nv_atomic_exchange_n, atomicExch, AtomicExchanged, )

template <class Value>
__HEDDLE_DEVICE void __nv_atomic_exchange(Value* address, Value* value, Value* old, __HEDDLE_ORDER) {
  *old = __nv_atomic_exchange_n(address, *value, order, scope);
}

template <class Value>
__HEDDLE_DEVICE bool __nv_atomic_compare_exchange(Value* address, Value* expected, Value* desired, bool /*weak*/,
                                                  int success_order, __HEDDLE_ORDER) {
  static_assert(sizeof(Value) <= 8 || __HEDDLE_ARCH_AT_LEAST(900),
                "a compare-and-exchange of 16 bytes needs compute capability 9.0");
  bool acquires_on_failure = success_order == __NV_ATOMIC_RELEASE && order != __NV_ATOMIC_RELAXED;
  __heddle::Ordering ordering(acquires_on_failure     ? __NV_ATOMIC_ACQ_REL
                              : success_order > order ? success_order
                                                      : order,
                              scope);
  return __atomic_compare_exchange(address, expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
template <class Value>
__HEDDLE_DEVICE bool __nv_atomic_compare_exchange_n(Value* address, Value* expected, __heddle::Plain<Value> desired,
                                                    bool weak, int success_order, __HEDDLE_ORDER) {
  return __nv_atomic_compare_exchange(address, expected, &desired, weak, success_order, order, scope);
}

template <class Value>
__HEDDLE_DEVICE void __nv_atomic_load(const Value* address, __heddle::Plain<Value>* result, __HEDDLE_ORDER) {
  static_assert(sizeof(Value) <= 8 || __HEDDLE_ARCH_AT_LEAST(900),
                "Heddle has an atomic load of 16 bytes only for compute capability 9.0");
  __heddle::Ordering ordering(order, scope);
  __atomic_load(address, result, __ATOMIC_RELAXED);
}
template <class Value>
__HEDDLE_DEVICE __heddle::Plain<Value> __nv_atomic_load_n(const Value* address, __HEDDLE_ORDER) {
  __heddle::Plain<Value> result;
  __nv_atomic_load(address, &result, order, scope);
  return result;
}

template <class Value>
__HEDDLE_DEVICE void __nv_atomic_store_n(Value* address, __heddle::Plain<Value> value, __HEDDLE_ORDER) {
  static_assert(sizeof(Value) <= 8 || __HEDDLE_ARCH_AT_LEAST(900),
                "Heddle has an atomic store of 16 bytes only for compute capability 9.0");
  __nv_atomic_thread_fence(order, scope);
  __atomic_store(address, &value, __ATOMIC_RELAXED);
}
template <class Value>
__HEDDLE_DEVICE void __nv_atomic_store(Value* address, const __heddle::Plain<Value>* value, __HEDDLE_ORDER) {
  __nv_atomic_store_n(address, *value, order, scope);
}

#undef __HEDDLE_ORDER
#undef __HEDDLE_AT_SCOPE
#undef __HEDDLE_READ_MODIFY_WRITE
#undef __HEDDLE_UPDATE
#endif
