// Races in shared memory that a GPU's timing hides give the answer that they give there. `heddle check` reports them.
#include <cstdio>

__device__ int block_sum(int value) {
  __shared__ int parts[32];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = value;
  __syncthreads();
  value = threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : 0;
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}

__global__ void two_sums(int* out) {
  int ones = block_sum(1);
  out[threadIdx.x] = ones + block_sum(1000);
}

__global__ void tree_then_reuse(const volatile int* in, int* out) {
  __shared__ int tree[128];
  int t = threadIdx.x;
  tree[t] = t;
  for (int half = blockDim.x / 2; __syncthreads(), half > 0; half /= 2)
    if (t < half) tree[t] = max(tree[t], tree[t + half]);
  int top = tree[0];
  tree[t] = in[t];
  __syncthreads();
  out[t] = top + tree[127 - t];
}

__global__ void clear_then_count(const volatile int* zeros, int* out) {
  __shared__ int bins[128];
  bins[threadIdx.x] = 0;
  for (int round = 0; round < blockDim.x / 32; round++) atomicAdd(&bins[127 - threadIdx.x + zeros[round]], 1);
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x];
}

__global__ void mirror_in_each_warp(int* out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = tile[threadIdx.x ^ 31] + threadIdx.x % 32 - threadIdx.x / 32 * 32;
}

__global__ void scan_in_one_warp(int* out) {
  __shared__ int sums[32];
  sums[threadIdx.x] = 1;
  for (int step = 1; step < blockDim.x; step *= 2)
    if (threadIdx.x >= step) sums[threadIdx.x] += sums[threadIdx.x - step];
  out[threadIdx.x] = sums[threadIdx.x] - threadIdx.x;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 256 * sizeof(int));
  cudaMemset(out, 0, 256 * sizeof(int));
  auto show = [&](int threads) {
    cudaDeviceSynchronize();
    int alike = 0;
    for (int t = 0; t < threads; t++) alike += out[t] == out[0];
    printf("%d in %d threads\n", out[0], alike);
  };
  two_sums<<<1, 128>>>(out);
  show(128);
  tree_then_reuse<<<1, 128>>>(out + 128, out);
  show(128);
  clear_then_count<<<1, 128>>>(out + 128, out);
  show(128);
  mirror_in_each_warp<<<1, 128>>>(out);
  show(128);
  scan_in_one_warp<<<1, 32>>>(out);
  show(32);
}
