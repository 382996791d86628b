// Prints a call and the name of its result.
#pragma once

#include <cstdio>
#include <cstdlib>

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
#define MUST(...)                                                            \
  do {                                                                       \
    if (cudaError_t failure = (__VA_ARGS__)) {                               \
      printf("line %d: %s\n", __LINE__, cudaGetErrorName(failure)), exit(1); \
    }                                                                        \
  } while (0)

template <class T>
T read_back(const T* device) {
  T value{};
  MUST(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDefault));
  return value;
}
