// Loads and stores with a cache hint, and the address space of a pointer.
#pragma once

#include "attributes.h"
#include "c_library.h"

namespace __heddle {
typedef int TwoWords __attribute__((ext_vector_type(2)));
typedef int FourWords __attribute__((ext_vector_type(4)));

// `type` is the value's own type, if one instruction can move it: a scalar, or a vector type of up to 16 bytes.
template <class Value>
struct OneAccess : std::enable_if<alignof(Value) == sizeof(Value) && sizeof(Value) <= 16, Value> {};

// What carries a value of so many bytes.
template <size_t bytes>
struct Carrier;
#define __HEDDLE_CARRIER(Type, suffix)                                                                       \
  template <>                                                                                                \
  struct Carrier<sizeof(Type)> {                                                                             \
    typedef Type type;                                                                                       \
    static __HEDDLE_DEVICE Type load_read_only(const Type* address) { return __nvvm_ldg_##suffix(address); } \
  };
__HEDDLE_CARRIER(unsigned char, uc)
__HEDDLE_CARRIER(unsigned short, us)
__HEDDLE_CARRIER(unsigned, ui)
__HEDDLE_CARRIER(TwoWords, i2)
__HEDDLE_CARRIER(FourWords, i4)
#undef __HEDDLE_CARRIER
}  // namespace __heddle

template <class Value>
__HEDDLE_DEVICE typename __heddle::OneAccess<Value>::type __ldg(const Value* address) {
  typedef __heddle::Carrier<sizeof(Value)> Carrier;
  return __builtin_bit_cast(Value, Carrier::load_read_only(reinterpret_cast<const typename Carrier::type*>(address)));
}

// Each access goes through the first `sizeof(Value)` bytes of four words.
#define __HEDDLE_ACCESS(text, ...) asm volatile(text : __VA_ARGS__ : "memory")
#define __HEDDLE_LOAD(hint)                                                                                       \
  template <class Value>                                                                                          \
  __HEDDLE_DEVICE typename __heddle::OneAccess<Value>::type __ld##hint(const Value* address) {                    \
    unsigned word[4];                                                                                             \
    if (sizeof(Value) == 1) __HEDDLE_ACCESS("ld.global." #hint ".u8 %0, [%1];", "=r"(word[0]) : "l"(address));    \
    if (sizeof(Value) == 2) __HEDDLE_ACCESS("ld.global." #hint ".u16 %0, [%1];", "=r"(word[0]) : "l"(address));   \
    if (sizeof(Value) == 4) __HEDDLE_ACCESS("ld.global." #hint ".u32 %0, [%1];", "=r"(word[0]) : "l"(address));   \
    if (sizeof(Value) == 8)                                                                                       \
      __HEDDLE_ACCESS("ld.global." #hint ".v2.u32 {%0, %1}, [%2];", "=r"(word[0]), "=r"(word[1]) : "l"(address)); \
    if (sizeof(Value) == 16)                                                                                      \
      __HEDDLE_ACCESS("ld.global." #hint ".v4.u32 {%0, %1, %2, %3}, [%4];", "=r"(word[0]), "=r"(word[1]),         \
                      "=r"(word[2]), "=r"(word[3]) : "l"(address));                                               \
    Value value;                                                                                                  \
    __builtin_memcpy(static_cast<void*>(&value), word, sizeof(Value));                                            \
    return value;                                                                                                 \
  }
#define __HEDDLE_STORE(hint)                                                                                     \
  template <class Value>                                                                                         \
  __HEDDLE_DEVICE void __st##hint(Value* address, typename __heddle::OneAccess<Value>::type value) {             \
    unsigned word[4] = {};                                                                                       \
    __builtin_memcpy(word, &value, sizeof(Value));                                                               \
    if (sizeof(Value) == 1) __HEDDLE_ACCESS("st.global." #hint ".u8 [%0], %1;", : "l"(address), "r"(word[0]));   \
    if (sizeof(Value) == 2) __HEDDLE_ACCESS("st.global." #hint ".u16 [%0], %1;", : "l"(address), "r"(word[0]));  \
    if (sizeof(Value) == 4) __HEDDLE_ACCESS("st.global." #hint ".u32 [%0], %1;", : "l"(address), "r"(word[0]));  \
    if (sizeof(Value) == 8)                                                                                      \
      __HEDDLE_ACCESS("st.global." #hint ".v2.u32 [%0], {%1, %2};", : "l"(address), "r"(word[0]), "r"(word[1])); \
    if (sizeof(Value) == 16)                                                                                     \
      __HEDDLE_ACCESS("st.global." #hint ".v4.u32 [%0], {%1, %2, %3, %4};", : "l"(address), "r"(word[0]),        \
                      "r"(word[1]), "r"(word[2]), "r"(word[3]));                                                 \
  }
__HEDDLE_LOAD(ca)
__HEDDLE_LOAD(cg)
__HEDDLE_LOAD(cs)
__HEDDLE_LOAD(lu)
__HEDDLE_LOAD(cv)
__HEDDLE_STORE(wb)
__HEDDLE_STORE(cg)
__HEDDLE_STORE(cs)
__HEDDLE_STORE(wt)
#undef __HEDDLE_ACCESS
#undef __HEDDLE_LOAD
#undef __HEDDLE_STORE

// What libcu++'s annotated pointers call. The property only advises the L2 cache.
__HEDDLE_DEVICE void* __nv_associate_access_property(const void* pointer, unsigned long long /*property*/) {
  return const_cast<void*>(pointer);
}

#define __HEDDLE_ADDRESS_SPACE(predicate, name, ptx_name, number)                                         \
  __HEDDLE_DEVICE unsigned predicate(const void* pointer) { return __nvvm_isspacep_##ptx_name(pointer); } \
  __HEDDLE_DEVICE size_t __cvta_generic_to_##name(const void* pointer) {                                  \
    return (size_t)(const void __attribute__((address_space(number)))*)pointer;                           \
  }                                                                                                       \
  __HEDDLE_DEVICE void* __cvta_##name##_to_generic(size_t address) {                                      \
    return (void*)(void __attribute__((address_space(number)))*)address;                                  \
  }
__HEDDLE_ADDRESS_SPACE(__isGlobal, global, global, 1)
__HEDDLE_ADDRESS_SPACE(__isShared, shared, shared, 3)
__HEDDLE_ADDRESS_SPACE(__isConstant, constant, const, 4)
__HEDDLE_ADDRESS_SPACE(__isLocal, local, local, 5)
#undef __HEDDLE_ADDRESS_SPACE

#if __HEDDLE_ARCH_AT_LEAST(700)
__HEDDLE_DEVICE unsigned __isGridConstant(const void* pointer) {
  unsigned result;
  asm("{ .reg .pred inside; isspacep.param inside, %1; selp.u32 %0, 1, 0, inside; }" : "=r"(result) : "l"(pointer));
  return result;
}
__HEDDLE_DEVICE size_t __cvta_generic_to_grid_constant(const void* pointer) {
  size_t address;
  asm("cvta.to.param.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return address;
}
__HEDDLE_DEVICE void* __cvta_grid_constant_to_generic(size_t address) {
  void* pointer;
  asm("cvta.param.u64 %0, %1;" : "=l"(pointer) : "l"(address));
  return pointer;
}
#endif
