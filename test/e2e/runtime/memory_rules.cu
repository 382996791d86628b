// What each kind of memory allows, and the error code for what it does not.
#include <cstring>
#include <vector>

#include "Inputs/show.h"

__device__ int table[8] = {1, 2, 3};
__device__ int* third = &table[2];
__managed__ int total = 40;

__global__ void add_third(int* target) { total += *third, *target += *third; }
__global__ void __launch_bounds__(64) bounded() {}

void copies(char* device) {
  char host[4096] = "text", other[4096] = "";
  SHOW(cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(other, host, 16, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(other, host, 16, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(device + 16, device, 16, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 16, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(device, host, 1001, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device + 999, 2, cudaMemcpyDeviceToHost));
  SHOW(cudaMemset(device, 0, 1001));
  SHOW(cudaMemset(host, 0, 16));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 8, 0, 16, 2));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 32));

  // Large enough to be split between workers, with a ragged end.
  std::vector<unsigned char> large((3 << 20) + 5), back(large.size());
  for (size_t i = 0; i < large.size(); ++i) large[i] = i % 251;
  char* big;
  MUST(cudaMalloc(&big, large.size()));
  MUST(cudaMemcpy(big, large.data(), large.size(), cudaMemcpyHostToDevice));
  MUST(cudaMemset(big + 3, 7, 1 << 20));
  MUST(cudaMemcpy(back.data(), big, large.size(), cudaMemcpyDeviceToHost));
  memset(large.data() + 3, 7, 1 << 20);
  printf("large copy and fill: %d\n", large == back);
  MUST(cudaFree(big));
}

void host_memory() {
  int *pinned, *twin;
  std::vector<int> own(5000, 10);
  MUST(cudaMallocHost(&pinned, 64));
  *pinned = 1;
  add_third<<<1, 1>>>(pinned);
  SHOW(cudaHostGetDevicePointer(&twin, own.data(), 0));
  MUST(cudaHostRegister(own.data() + 1, 4000, cudaHostRegisterDefault));
  MUST(cudaHostGetDevicePointer(&twin, own.data() + 2, 0));
  add_third<<<1, 1>>>(twin);
  SHOW(cudaHostRegister(own.data() + 500, 4000, cudaHostRegisterDefault));
  SHOW(cudaHostUnregister(own.data() + 2));
  MUST(cudaDeviceSynchronize());
  SHOW(cudaHostUnregister(own.data() + 1));
  printf("pinned %d, registered %d, managed %d\n", *pinned, own[2], total);
  SHOW(cudaFree(pinned));
  SHOW(cudaMallocManaged(&twin, 0));
  SHOW(cudaMallocHost(&twin, 0));
}

void advice(char* device) {
  char* managed;
  const size_t page = 65536;
  cudaMemLocation here{cudaMemLocationTypeDevice, 0}, host{cudaMemLocationTypeHost, 0};
  MUST(cudaMallocManaged(&managed, 4 * page));
  MUST(cudaMemAdvise(managed + page, page, cudaMemAdviseSetReadMostly, here));
  MUST(cudaMemAdvise(managed, 2 * page, cudaMemAdviseSetPreferredLocation, host));
  MUST(cudaMemPrefetchAsync(managed, 4 * page, here, 0));
  MUST(cudaDeviceSynchronize());
  for (size_t pages : {1, 2}) {
    for (auto attribute : {cudaMemRangeAttributeReadMostly, cudaMemRangeAttributePreferredLocation,
                           cudaMemRangeAttributeLastPrefetchLocation}) {
      int value = 99;
      MUST(cudaMemRangeGetAttribute(&value, sizeof value, attribute, managed + page, pages * page));
      printf("%d ", value);
    }
  }
  SHOW(cudaMemPrefetchAsync(device, 16, here, 0));
}

void pools() {
  cudaMemPool_t pool;
  cudaStream_t stream;
  void *first, *second;
  unsigned long long reserved;
  MUST(cudaStreamCreate(&stream));
  MUST(cudaDeviceGetDefaultMemPool(&pool, 0));
  MUST(cudaMallocAsync(&first, 1 << 20, stream));
  MUST(cudaFreeAsync(first, stream));
  MUST(cudaMallocAsync(&second, 1 << 20, stream));
  MUST(cudaFreeAsync(second, stream));
  MUST(cudaStreamSynchronize(stream));
  MUST(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
  printf("reused %d, reserved afterwards %llu\n", first == second, reserved);
  MUST(cudaMalloc(&first, 64));
  SHOW(cudaFreeAsync(first, stream));
}

int main() {
  char* device;
  MUST(cudaMalloc(&device, 1000));
  copies(device);
  host_memory();
  advice(device);
  pools();
  SHOW(cudaLaunchKernel(bounded, 1, 65, nullptr));
  SHOW(cudaLaunchKernel((void*)pools, 1, 1, nullptr));
  SHOW(cudaLaunchCooperativeKernel(bounded, 1 << 20, 64, nullptr));
  SHOW(cudaDeviceSetLimit(cudaLimit(99), 1));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaSetDeviceFlags(3));
  SHOW(cudaStreamDestroy(0));

  add_third<<<1, 1>>>(nullptr);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
}
