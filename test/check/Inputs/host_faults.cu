// Faults of the host's and between streams, all found in one run.
// clang-format off
#include <cstdio>
#include <numeric>

#include "array.h"

__global__ void number(int* out, int step) { out[threadIdx.x * step] = threadIdx.x; }  // finds: use-after-free

void streams(cudaStream_t first, cudaStream_t second) {
  Array<int> a(64), b(64);
  cudaMemsetAsync(a, 0, 64, first);
  cudaMemcpyAsync(b, a, 64, cudaMemcpyDeviceToDevice, second);     // finds: stream-race
  cudaDeviceSynchronize();

  cudaEvent_t early;
  cudaEventCreate(&early);
  cudaEventRecord(early, first);
  number<<<1, 32, 0, first>>>(a, 2);
  cudaStreamWaitEvent(second, early);
  cudaMemsetAsync(a + 62, 0, 4, second);                           // finds: stream-race
  cudaDeviceSynchronize();

  int* temporary = nullptr;
  cudaMallocAsync(&temporary, 128, first);
  number<<<1, 32, 0, first>>>(temporary, 1);
  cudaFreeAsync(temporary, second);
  cudaDeviceSynchronize();
}

int unfinished_work(cudaStream_t stream) {
  Array<int> a(32);
  int *pinned = nullptr, *managed = nullptr;
  cudaMallocHost(&pinned, 128);
  cudaMallocManaged(&managed, 128);
  cudaMemcpyAsync(a, pinned, 128, cudaMemcpyHostToDevice, stream);
  pinned[3] = 1;                                                   // finds: stream-race
  number<<<1, 32, 0, stream>>>(managed, 1);
  int sum = std::accumulate(managed, managed + 32, 0);             // finds: stream-race
  cudaStreamSynchronize(stream);
  sum += managed[32];                                              // finds: out-of-bounds
  cudaFreeHost(pinned);
  cudaFree(managed);
  return sum + pinned[0];                                          // finds: use-after-free
}

void calls() {
  Array<int> a(32), b(16);
  std::vector<int> host(30);
  cudaMemcpy(b, a, 128, cudaMemcpyDeviceToDevice);                 // finds: api
  cudaMemcpy(a, b, 64, cudaMemcpyHostToDevice);                    // finds: api
  cudaMemcpy(a, host.data(), 128, cudaMemcpyHostToDevice);         // finds: api
  int* gone = nullptr;
  cudaMalloc(&gone, 4);
  cudaFree(gone);
  cudaMemset(gone, 0, 4);                                          // finds: use-after-free
  if (cudaFree(gone) != cudaSuccess) cudaGetLastError();           // finds: api
  cudaSetDevice(99);                                               // finds: api
  number<<<1, 2000>>>(a, 1);                                       // finds: api
}

void loses_rows() {
  int *rows[2], **table = nullptr;
  for (int*& row : rows) cudaMalloc(&row, 64);                     // finds: leak
  cudaMalloc(&table, sizeof rows);
  cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice);
  cudaFree(table);
}

int main() {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  streams(first, second);
  std::printf("%d\n", unfinished_work(first));
  calls();
  loses_rows();
}
