#pragma once
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define OK(call)                                      \
  do {                                                \
    if (int code_ = (call)) {                         \
      printf("line %d: error %d\n", __LINE__, code_); \
      exit(1);                                        \
    }                                                 \
  } while (0)

inline void show(const char* what, CUresult code) {
  const char* name = "?";
  cuGetErrorName(code, &name);
  printf("%s: %s\n", what, name);
}

inline void show_words(const char* what, CUdeviceptr address, int count) {
  std::vector<int> words(count);
  OK(cuMemcpyDtoH(words.data(), address, count * sizeof(int)));
  printf("%s:", what);
  for (int word : words) printf(" %d", word);
  printf("\n");
}
