// The demangler of cu++filt. Heddle's names are those of the C++ ABI, so the C++ library's serves; -lcufilt is empty.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
#include <cxxabi.h>
#else
char* __cxa_demangle(const char* name, char* buffer, size_t* length, int* status);
#endif

static inline char* __cu_demangle(const char* id, char* output_buffer, size_t* length, int* status) {
#ifdef __cplusplus
  using abi::__cxa_demangle;
#endif
  return __cxa_demangle(id, output_buffer, length, status);
}
