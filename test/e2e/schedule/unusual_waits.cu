// Waits that look like work still let the threads that they wait for run: lanes, warps and blocks.
#include <cstdio>
#include <initializer_list>

__global__ void lock_by_counting(int* lock, volatile int* total) {
  while (atomicSub(lock, 1) != 0) {
  }
  *total += 2;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void share_a_pool(int* pool, volatile int* uses, int places) {
  int place = threadIdx.x % places;
  while (atomicCAS(pool + place, 0, 1)) place = (place + 1) % places;
  uses[place] += 1;
  __threadfence();
  atomicExch(pool + place, 0);
}

// The last warp of the last block opens a link of the ring, which the first thread follows until then.
__global__ void walk_a_ring(volatile int* next, int* steps) {
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == blockDim.x - 1) next[2] = -1;
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  int at = 0;
  for (int to; (to = next[at]) >= 0;) at = to;
  *steps = at;
}

__global__ void count_while_waiting(int* flag, int* tries, int* out) {
  if (threadIdx.x == 32) atomicExch(flag, 5);
  if (threadIdx.x != 0) return;
  while (*flag == 0) ++*tries;
  *out = *flag;
}

// In these, the lanes of one warp wait for each other.
__global__ void try_three_locks(int* locks, volatile int* uses, const int* next) {
  unsigned at = threadIdx.x % 3;
  while (atomicExch(locks + at, 1)) at = next ? next[at] : (at + 1) % 3;
  uses[at] += 1;
  __threadfence();
  atomicExch(locks + at, 0);
}

__global__ void scan_again_by_atomics(int* flags, int count) {
  int first = threadIdx.x + 1;
  for (int j = first; j < count; j++)
    if (!atomicAdd(flags + j, 0)) j = first - 1;
  atomicAdd(flags + threadIdx.x, 1);
}

__global__ void step_by_plain_loads(int* flags) {
  for (int j = 0; j < threadIdx.x;) j += (__threadfence(), flags[j]);
  ((volatile int*)flags)[threadIdx.x] = 1;
}

__device__ __noinline__ int peek(int* flag) { return *(volatile int*)flag; }

__global__ void step_through_a_call(int* out) {
  __shared__ int flags[4];
  flags[threadIdx.x] = 0;
  __syncthreads();
  for (int j = 0; j < threadIdx.x;) j += peek(flags + j);
  atomicAdd(out, atomicAdd(flags + threadIdx.x, 1) + 1);
}

__global__ void scan_again_by_minimum(int* flags, int count) {
  int first = threadIdx.x + 1;
  for (int j = first; j < count; j++)
    if (!atomicMin(flags + j, 1)) j = first - 1;
  atomicAdd(flags + threadIdx.x, 1);
}

int main() {
  int* m;
  cudaMallocManaged(&m, 8 * sizeof(int));
  auto start_with = [&](std::initializer_list<int> values) {
    for (int i = 0; i < 8; i++) m[i] = i < values.size() ? values.begin()[i] : 0;
  };
  start_with({});
  lock_by_counting<<<2, 40>>>(m, m + 1);
  cudaDeviceSynchronize();
  printf("%d\n", m[1]);
  start_with({});
  share_a_pool<<<1, 64>>>(m, m + 3, 3);
  cudaDeviceSynchronize();
  printf("%d\n", m[3] + m[4] + m[5]);
  for (int blocks : {1, 3}) {
    start_with({1, 2, 0});
    walk_a_ring<<<blocks, 64>>>(m, m + 3);
    cudaDeviceSynchronize();
    printf("%d\n", m[3]);
  }
  start_with({});
  count_while_waiting<<<1, 64>>>(m, m + 1, m + 2);
  cudaDeviceSynchronize();
  printf("%d\n", m[2]);
  int* ring;
  cudaMallocManaged(&ring, 3 * sizeof(int));
  for (int i = 0; i < 3; i++) ring[i] = (i + 1) % 3;
  for (int* next : {ring, (int*)nullptr}) {
    start_with({});
    try_three_locks<<<1, 9>>>(m, m + 3, next);
    cudaDeviceSynchronize();
    printf("%d\n", m[3] + m[4] + m[5]);
  }
  start_with({});
  scan_again_by_atomics<<<1, 4>>>(m, 4);
  step_by_plain_loads<<<1, 4>>>(m + 4);
  cudaDeviceSynchronize();
  printf("%d %d\n", m[0], m[7]);
  start_with({});
  scan_again_by_minimum<<<1, 4>>>(m, 4);
  step_through_a_call<<<1, 4>>>(m + 4);
  cudaDeviceSynchronize();
  printf("%d %d\n", m[0], m[4]);
}
