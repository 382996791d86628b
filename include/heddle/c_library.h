// The standard headers that nvcc includes unasked, and the parts of the C library that device code has.
#pragma once

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "attributes.h"

extern "C" {
__attribute__((device)) int printf(const char* format, ...);
__attribute__((device)) int vprintf(const char* format, const char* packed_values);
__attribute__((device, malloc, nothrow)) void* malloc(size_t bytes);
__attribute__((device, nothrow)) void free(void* pointer);
__attribute__((device, noreturn)) void __assertfail(const char* message, const char* file, unsigned line,
                                                    const char* function, size_t character_size);
}

// What the C library's `assert` macro calls. Under NDEBUG, libcu++ declares it for both sides; `enable_if` keeps this
// a separate overload, which wins.
__attribute__((noreturn)) __HEDDLE_DEVICE void __assert_fail(const char* message, const char* file, unsigned line,
                                                             const char* function)
    __attribute__((enable_if(true, ""))) {
  __assertfail(message, file, line, function, sizeof(char));
}

__HEDDLE_DEVICE void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__HEDDLE_DEVICE void* memset(void* to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }

// The most negative value is its own magnitude, as on a GPU; clang's builtins would make that undefined.
__HEDDLE_DEVICE int abs(int x) { return x < 0 ? 0U - x : x; }
__HEDDLE_DEVICE long labs(long x) { return x < 0 ? 0UL - x : x; }
__HEDDLE_DEVICE long long llabs(long long x) { return x < 0 ? 0ULL - x : x; }

__HEDDLE_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
__HEDDLE_DEVICE clock_t clock() { return clock64(); }

namespace std {
__HEDDLE_DEVICE long abs(long x) { return ::labs(x); }
__HEDDLE_DEVICE long long abs(long long x) { return ::llabs(x); }
using ::abs;
using ::clock;
using ::free;
using ::labs;
using ::llabs;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
}  // namespace std
using std::abs;

#include <limits>
#include <new>
#include <type_traits>
#include <utility>

// clang's wrapper around <new>, where it is on the include path, has defined these.
#if !defined(__CLANG_CUDA_WRAPPERS_NEW)
#define __HEDDLE_ALLOCATION_OPERATORS(new_operator, delete_operator)                                               \
  __HEDDLE_DEVICE void* new_operator(size_t bytes) { return malloc(bytes ? bytes : 1); }                           \
  __HEDDLE_DEVICE void* new_operator(size_t bytes, const std::nothrow_t&) noexcept { return new_operator(bytes); } \
  __HEDDLE_DEVICE void* new_operator(size_t, void* place) noexcept { return place; }                               \
  __HEDDLE_DEVICE void delete_operator(void* pointer) noexcept { free(pointer); }                                  \
  __HEDDLE_DEVICE void delete_operator(void* pointer, size_t) noexcept { free(pointer); }                          \
  __HEDDLE_DEVICE void delete_operator(void* pointer, const std::nothrow_t&) noexcept { free(pointer); }           \
  __HEDDLE_DEVICE void delete_operator(void*, void*) noexcept {}
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winline-new-delete"
__HEDDLE_ALLOCATION_OPERATORS(operator new, operator delete)
__HEDDLE_ALLOCATION_OPERATORS(operator new[], operator delete[])
#pragma clang diagnostic pop
#undef __HEDDLE_ALLOCATION_OPERATORS
#endif
