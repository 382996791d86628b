// Failed calls go to a log, which a program reads or listens to.
#include <cstring>

#include "Inputs/show.h"

char text[25600];

/// Shows how many lines fit, and the last without its time and thread.
void dump(cudaLogIterator* from, size_t size) {
  int status = cudaLogsDumpToMemory(from, text, &size, 0), lines = 0;
  const char* last = "\n";
  for (const char* at = text; (at = strstr(at, "[CUDA][E]")); ++lines) last = at += 9;
  printf("status %d, %d lines%s, %.14s\n", status, lines, strstr(text, "dropped") ? " and a note" : "",
         size ? last : "none");
}

int main() {
  cudaLogIterator next;
  cudaLogsCallbackHandle handle;
  int heard = 0;
  cudaMalloc(nullptr, 1);
  MUST(cudaLogsCurrent(&next, 0));
  dump(&next, sizeof text);
  MUST(cudaLogsRegisterCallback([](void* count, cudaLogLevel, char*, size_t) { ++*(int*)count; }, &heard, &handle));
  cudaSetDevice(-1);
  MUST(cudaLogsUnregisterCallback(handle));
  cudaGetDevice(nullptr);
  printf("heard %d\n", heard);
  dump(&next, sizeof text);
  dump(&next, sizeof text);
  dump(nullptr, 100);
  dump(nullptr, 10);
  for (int i = 0; i < 200; ++i) cudaGetDevice(nullptr);
  dump(&next, sizeof text);
}
