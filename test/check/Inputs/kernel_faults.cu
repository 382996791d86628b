// Faults in kernels, all found in one run.
// clang-format off
#include <cooperative_groups.h>

#include <cuda/atomic>

#include "array.h"

__device__ int table[8];
struct Pair { int set, unset; };
struct Span { float* data; int count; };

__global__ void bounds(float* far, Span span, int eight) {
  __shared__ int first[32], second[32];
  int t = threadIdx.x, local[8] = {};
  first[t] = second[t] = t;
  __syncthreads();
  int* chosen = t % 2 ? first : second;
  local[t % 8] = chosen[t + 1];                              // finds: out-of-bounds
  local[t % 9] += 1;                                         // finds: out-of-bounds
  if (t == 0) table[eight] = local[eight - 1];               // finds: out-of-bounds
  far[t + 4096 + 128] = 1;                                   // finds: out-of-bounds
  span.data[span.count - t] = __ldg(far + t);                // finds: out-of-bounds
}

__global__ void pointers(const int* host, const int* stale, char* bytes, int* out) {
  int t = threadIdx.x;
  out[t] = host[t];                                          // finds: wrong-space
  out[t] += stale[t];                                        // finds: use-after-free
  *reinterpret_cast<int2*>(bytes + 4 + 8 * t) = {t, t};      // finds: misaligned
}

__global__ void heap(int* out) {
  int* block = static_cast<int*>(malloc(16));
  block[4] = 1;                                              // finds: out-of-bounds
  free(block);
  *out = block[0];                                           // finds: use-after-free
  free(block);                                               // finds: api
}

__global__ void unset(Pair* pairs, const int* copied, float* managed, const int* index, int* out) {
  __shared__ int tile[32];
  int t = threadIdx.x, registers[4];
  pairs[t].set = t;
  Pair pair = pairs[t];                                      // finds: uninitialized
  out[t] = pair.set + pair.unset;
  if (copied[t] > 0) out[t] = 0;                             // finds: uninitialized
  managed[t] += 1;                                           // finds: uninitialized
  if (t < 31) tile[t] = t;
  for (int k = 0; k < 4; k++) registers[k] = tile[t];        // finds: uninitialized
  out[t] = 2 * registers[t % 4];
  out[t] = copied[index[t] & 1];                             // finds: uninitialized
}

__global__ void races(int* last, unsigned char* bytes, int* scoped, volatile int* counter) {
  __shared__ int seen;
  int t = threadIdx.x;
  *last = t;                                                 // finds: race
  bytes[t] = blockIdx.x;                                     // finds: race
  atomicAdd_block(scoped, 1);                                // finds: race
  if (t == 0) *counter = *counter + 1;                       // finds: race
  if (t == 0) seen = 0;
  __syncthreads();
  if (t % 3 == 0) seen = 1;
  if (seen) bytes[64 + 64 * blockIdx.x + t] = 1;             // finds: race
}

__global__ void weak_signals(int* data, int* flags, int* out) {
  cuda::atomic_ref<int, cuda::thread_scope_device> relaxed(flags[1]);
  if (blockIdx.x == 0) {
    data[0] = 1;
    __threadfence_block();
    atomicExch(flags, 1);
    data[1] = 1;
    relaxed.store(1, cuda::memory_order_relaxed);
  } else {
    while (atomicAdd(flags, 0) == 0) continue;
    out[0] = data[0];                                        // finds: race
    while (relaxed.load(cuda::memory_order_acquire) == 0) continue;
    out[1] = data[1];                                        // finds: race
  }
}

__global__ void half_warps(int* out) {
  __shared__ int values[32];
  int t = threadIdx.x;
  values[t] = t;
  cooperative_groups::tiled_partition<16>(cooperative_groups::this_thread_block()).sync();
  out[t] = values[t ^ 1];
  out[t] += values[t ^ 16];                                  // finds: race
}

__global__ void skips_barrier(int* out) {
  if (threadIdx.x < 16) __syncthreads();                     // finds: barrier
  __syncthreads();
  out[threadIdx.x] = 1;
}

__global__ void masks(int* out) {
  int t = threadIdx.x, votes = 0;
  if (t < 20) votes = __ballot_sync(~0U, t % 2);             // finds: barrier
  out[t] = votes;
  __syncwarp(0xffff);                                        // finds: barrier
  if (t >= 16) return;
  out[t] = __shfl_down_sync(0xffff, t, 1);                   // finds: barrier
}

__global__ void deadlocks() {
  asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 32));  // finds: barrier
}

int main() {
  Array<float> a(32), b(32);
  Array<int> out(64), never(32), copied(32), words(4);
  bounds<<<1, 32>>>(a.clear(), {b, 32}, 8);

  int host[32] = {}, *stale = nullptr;
  cudaMalloc(&stale, sizeof host);
  cudaFree(stale);
  Array<char> bytes(512);
  pointers<<<1, 32>>>(host, stale, bytes, out);
  heap<<<1, 1>>>(out);

  Array<Pair> pairs(32);
  float* managed = nullptr;
  cudaMallocManaged(&managed, 32 * sizeof(float));
  for (int i = 0; i < 31; i++) managed[i] = 0;
  cudaMemcpy(copied, never, 32 * sizeof(int), cudaMemcpyDeviceToDevice);
  unset<<<1, 32>>>(pairs, copied, managed, never, out);
  cudaFree(managed);

  words.clear();
  races<<<2, 64>>>(words, reinterpret_cast<unsigned char*>(bytes.data), words + 1, words + 2);
  weak_signals<<<2, 1>>>(out, words.clear(), out + 2);
  half_warps<<<1, 32>>>(out);
  skips_barrier<<<1, 32>>>(out);
  masks<<<1, 32>>>(out);
  deadlocks<<<1, 64>>>();
}
