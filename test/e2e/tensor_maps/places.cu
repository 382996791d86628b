// flags: -arch=sm_90 -lcuda
// Where a kernel may keep the map that it copies through. A fault is sticky, so each place has a process.
#include <sys/wait.h>
#include <unistd.h>

#include "Inputs/copies.h"

#ifdef __clang__
#define UNLESS_CLANG(word)
#else
#define UNLESS_CLANG(word) word
#endif

struct Maps {
  int chosen;
  CUtensorMap all[2];
};
struct Wrapped : Maps {};

__device__ void store_through(const CUtensorMap* map) {
  __shared__ alignas(128) uint16_t tile[64];
  for (uint16_t& word : tile) word = 7;
  asm volatile("fence.proxy.async;" ::: "memory");
  issue({.kind = kStore}, map, __cvta_generic_to_shared(tile), 0);
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}

__global__ void in_parameter(const __grid_constant__ CUtensorMap map) { store_through(&map); }
__global__ void in_copied_parameter(const CUtensorMap map) { store_through(&map); }
__global__ void in_shared_memory(const __grid_constant__ CUtensorMap map) {
  __shared__ CUtensorMap copy;
  copy = map;
  store_through(&copy);
}
__global__ void nowhere(CUtensorMap) { store_through(nullptr); }
template <class Parameters>
__global__ void in_class(UNLESS_CLANG(__grid_constant__) Parameters const maps) {
  store_through(&maps.all[maps.chosen]);
}

template <class Launch>
void attempt(const char* name, Launch launch) {
  if (fork()) return void(wait(nullptr));
  Bench bench;
  CUtensorMap map;
  Layout().encode(&map, bench.device_tensor);
  launch(map);
  uint16_t first = 0;
  cudaError_t error = cudaMemcpy(&first, bench.device_tensor, sizeof first, cudaMemcpyDeviceToHost);
  printf("%s: %s, %d\n", name, cudaGetErrorName(error), first);
  exit(0);
}

int main() {
#define ATTEMPT(kernel, ...) attempt(#kernel, [](CUtensorMap map) { kernel<<<1, 1>>>(__VA_ARGS__); })
  ATTEMPT(in_parameter, map);
  ATTEMPT(in_class, Wrapped{{1, {{}, map}}});
  ATTEMPT(in_copied_parameter, map);
  ATTEMPT(in_shared_memory, map);
  ATTEMPT(nowhere, map);
}
