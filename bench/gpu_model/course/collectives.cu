// Reductions, scans and histograms.
#include "../cases.h"

enum Tree { kModulo, kStrided, kHalving };

template <Tree kTree>
__global__ void reduce(const float* in, float* out) {
  extern __shared__ float part[];
  unsigned t = threadIdx.x;
  part[t] = in[thread_index()];
  __syncthreads();
  for (unsigned s = 1, half = blockDim.x / 2; s < blockDim.x; s *= 2, half /= 2) {
    if (kTree == kModulo && t % (2 * s) == 0) part[t] += part[t + s];
    if (kTree == kStrided && 2 * s * t < blockDim.x) part[2 * s * t] += part[2 * s * t + s];
    if (kTree == kHalving && t < half) part[t] += part[t + half];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = part[0];
}
__global__ void reduce_in_place(float* data) {
  float* own = data + blockIdx.x * blockDim.x;
  for (unsigned half = blockDim.x / 2; half; half /= 2) {
    if (threadIdx.x < half) own[threadIdx.x] += own[threadIdx.x + half];
    __syncthreads();
  }
}
__global__ void reduce_shuffling(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = thread_index(); i < n; i += thread_count()) sum += in[i];
  for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}
template <class T>
__global__ void reduce_atomically(const T* in, T* out) {
  atomicAdd(out, in[thread_index()]);
}
__global__ void reduce_in_shared(const float* in, float* out) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[thread_index()]);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
template <bool kAlongRows>
__global__ void line_sums(const float* in, float* out, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += kAlongRows ? in[thread_index() * n + k] : in[k * n + thread_index()];
  out[thread_index()] = sum;
}

__global__ void scan_doubling(const float* in, float* out) {
  __shared__ float part[512];
  int t = threadIdx.x;
  part[t] = in[thread_index()];
  for (int s = 1; s < blockDim.x; s *= 2) {
    __syncthreads();
    float left = t >= s ? part[t - s] : 0;
    __syncthreads();
    part[t] += left;
  }
  out[thread_index()] = part[t];
}
__global__ void scan_tree(const float* in, float* out) {
  __shared__ float part[1024];
  int t = threadIdx.x, first = blockIdx.x * 1024 + t;
  part[t] = in[first], part[t + 512] = in[first + 512];
  for (int s = 1; s <= 512; s *= 2) {
    __syncthreads();
    if (int i = (t + 1) * 2 * s - 1; i < 1024) part[i] += part[i - s];
  }
  for (int s = 256; s; s /= 2) {
    __syncthreads();
    if (int i = (t + 1) * 2 * s - 1; i + s < 1024) part[i + s] += part[i];
  }
  __syncthreads();
  out[first] = part[t], out[first + 512] = part[t + 512];
}

__global__ void histogram(const unsigned* in, unsigned* bins, unsigned mask) {
  atomicAdd(&bins[in[thread_index()] & mask], 1);
}
__global__ void histogram_private(const unsigned* in, unsigned* bins, unsigned mask, int n) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = thread_index(); i < n; i += thread_count()) atomicAdd(&own[in[i] & mask], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
__global__ void keep_odd(const unsigned* in, unsigned* out, unsigned* count) {
  if (unsigned value = in[thread_index()]; value & 1) out[atomicAdd(count, 1)] = value;
}

int main() {
  constexpr int kCount = 2 * kMega, kBlocks = kCount / 256;
  float *in = noise(2 * kCount), *out = zeros<float>(kCount);
  unsigned *keys = filled<unsigned>(kCount, scramble), *bins = zeros<unsigned>(kCount);
  label("reduce_modulo"), reduce<kModulo><<<kBlocks, 256, 1024>>>(in, out);
  label("reduce_strided"), reduce<kStrided><<<kBlocks, 256, 1024>>>(in, out);
  label("reduce_halving"), reduce<kHalving><<<kBlocks, 256, 1024>>>(in, out);
  label("reduce_large_blocks"), reduce<kHalving><<<kBlocks / 4, 1024, 4096>>>(in, out);
  label("reduce_low_occupancy"), reduce<kHalving><<<kBlocks * 4, 64, 48 * 1024>>>(in, out);
  label("reduce_in_place"), reduce_in_place<<<kBlocks, 256>>>(out);
  for (int blocks : {8, 512, kBlocks})
    label("reduce_shuffling", blocks), reduce_shuffling<<<blocks, 256>>>(in, out, kCount);
  label("reduce_atomically_float"), reduce_atomically<<<1024, 256>>>(in, out);
  label("reduce_atomically_int"), reduce_atomically<<<kBlocks, 256>>>(keys, bins);
  label("reduce_in_shared"), reduce_in_shared<<<2048, 256>>>(in, out);
  label("row_sums"), line_sums<true><<<8, 256>>>(in, out, 2048);
  label("column_sums"), line_sums<false><<<8, 256>>>(in, out, 2048);
  label("short_row_sums"), line_sums<true><<<256, 256>>>(in, out, 64);
  label("scan_doubling"), scan_doubling<<<kCount / 512, 512>>>(in, out);
  label("scan_tree"), scan_tree<<<kCount / 1024, 512>>>(in, out);
  for (unsigned count : {16, 256, 65536})
    label("histogram", count), histogram<<<kBlocks / 2, 256>>>(keys, bins, count - 1);
  for (unsigned count : {4, 256})
    label("histogram_private", count), histogram_private<<<512, 256>>>(keys, bins, count - 1, kCount);
  label("histogram_private_small_blocks"), histogram_private<<<kBlocks, 256>>>(keys, bins, 255, kCount);
  label("keep_odd"), keep_odd<<<kBlocks, 256>>>(keys, bins, zeros<unsigned>(1));
  return cudaDeviceSynchronize();
}
