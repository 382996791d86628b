// Correct code that looks like faults. Nothing may be reported.
// clang-format off
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>

#include "array.h"

namespace cg = cooperative_groups;

struct Packed { unsigned low : 3, high : 5; char tag; double value; };

__device__ int depth(const int* links, int node) { return node ? 1 + depth(links, links[node]) : 0; }

__global__ void unset_but_unused(Packed* packed, const int* never, int* out, float* angles, int valid) {
  __shared__ int tile[64];
  __shared__ Packed staged[64];
  int t = threadIdx.x;
  packed[t].low = t;
  packed[t].high = 1;
  staged[t] = packed[t];
  if (t < valid) tile[t] = t;
  int twice = 2 * tile[t];
  out[t] = t < valid ? twice + staged[t].low : never[t];
  sincosf(t, &angles[t], &angles[64 + t]);
  angles[t] += angles[64 + t];
  if (t == 0) out[0] = depth(tile, 0);
}

__global__ void same_values(int* flag, int* out) {
  __shared__ int size, columns[16];
  int t = threadIdx.x;
  size = blockDim.x;
  columns[t % 16] = t % 16;
  out[blockIdx.x * size + t] = columns[t % 16];
  *flag = 1;
}

__global__ void idle_lanes(int* out, int n) {
  int t = threadIdx.x, value = t;
  unsigned mask = __ballot_sync(~0U, t < n);
  if (t < n) {
    for (int step = 16; step; step /= 2) {
      int other = __shfl_down_sync(mask, value, step);
      if (t + step < n) value += other;
    }
  }
  if (t % 2) value += __shfl_xor_sync(~0U, value, 1); else value -= __shfl_xor_sync(~0U, value, 1);
  if (t >= 16) return;
  for (int step = 8; step; step /= 2) value += __shfl_down_sync(0xffff, value, step);
  __syncwarp();
  __syncthreads();
  if (t == 0) *out = value;
}

__device__ unsigned tickets;
__global__ void last_block(int* partial, int* total, unsigned long long* product, int* best) {
  __shared__ bool is_last;
  int t = threadIdx.x;
  partial[blockIdx.x * 64 + t] = t;
  __threadfence();
  __syncthreads();
  if (t == 0) is_last = atomicInc(&tickets, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  __threadfence();
  if (is_last) atomicAdd(total, partial[t % gridDim.x * 64 + t]);
  if (is_last && t == 0) tickets = 0;
  unsigned long long old = *product, expected;
  do old = atomicCAS(product, expected = old, old * 3 + 1); while (old != expected);
  if (t > *static_cast<volatile int*>(best)) atomicMax(best, t);
}

__global__ void messages(int* data, volatile int* flags, int* ordered, int* lock, int* guarded) {
  int b = blockIdx.x, before = (b + 1) % gridDim.x;
  cuda::atomic_ref<int, cuda::thread_scope_device> mine(ordered[b]), theirs(ordered[before]);
  if (threadIdx.x == 0) {
    data[b] = b;
    __threadfence();
    flags[b] = 1;
    data[8 + b] = b;
    mine.store(1, cuda::memory_order_release);
    while (flags[before] == 0) continue;
    __threadfence();
    data[16 + b] = data[before];
    while (theirs.load(cuda::memory_order_acquire) == 0) continue;
    data[16 + b] += data[8 + before];
  }
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *guarded += 1;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void groups(int* data, int* out) {
  __shared__ int staged[128];
  cg::grid_group grid = cg::this_grid();
  int i = grid.thread_rank(), t = threadIdx.x;
  for (int round = 0; round < 3; round++) {
    int value = data[(i + 129) % 256];
    grid.sync();
    data[i] = value + 1;
    grid.sync();
  }
  __pipeline_memcpy_async(&staged[t], &data[i], 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  asm volatile("bar.sync %0, 64;" ::"r"(1 + t / 64) : "memory");
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  out[i] = cg::reduce(tile, staged[t ^ 32], cg::plus<int>());
}

__global__ void column(int* matrix, int* count, int* found) {
  matrix[2 * threadIdx.x] = 1;
  atomicAdd(count, 1);
  *found = 1;
}

void streams() {
  Array<int> matrix(64), words(2);
  cudaStream_t both[2];
  int* pinned = nullptr;
  cudaMallocHost(&pinned, 512);
  words.clear();
  for (int i = 0; i < 2; i++) {
    cudaStreamCreate(&both[i]);
    column<<<1, 32, 0, both[i]>>>(matrix + i, words, words + 1);
  }
  cudaMemcpyAsync(pinned, matrix, 256, cudaMemcpyDeviceToHost);
  cudaLaunchHostFunc(both[0], [](void* data) { static_cast<int*>(data)[0]++; }, pinned);
  pinned[64] = 1;
  while (cudaStreamQuery(both[0]) == cudaErrorNotReady) continue;
  pinned[1] = pinned[0];
  cudaFreeHost(pinned);
}

int* kept_in_variable;
std::vector<int*>* kept_on_heap = new std::vector<int*>(1);

int main() {
  Array<Packed> packed(64);
  Array<int> never(64), out(256), data(256), words(32);
  Array<float> angles(128);
  Array<unsigned long long> product(1);
  unset_but_unused<<<1, 64>>>(packed, never, out, angles, 40);
  same_values<<<2, 64>>>(words, out);
  idle_lanes<<<1, 32>>>(out, 21);
  words.clear();
  last_block<<<4, 64>>>(data, words, product.clear(), words + 1);
  words.clear();
  messages<<<4, 4>>>(data, words, words + 8, words + 16, words + 17);
  void* arguments[] = {&data.fill().data, &out.data};
  cudaLaunchCooperativeKernel(groups, 2, 128, arguments);
  streams();
  cudaMalloc(&kept_in_variable, 4);
  cudaMalloc(kept_on_heap->data(), 4);
  cudaSetDevice(99);
  return cudaGetLastError() != cudaErrorInvalidDevice || cudaDeviceSynchronize() != cudaSuccess;
}
