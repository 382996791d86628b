// Matrix products at each level of tuning.
#include <mma.h>

#include "../cases.h"

template <class T, bool kLanesPickRows>
__global__ void naive(const T* a, const T* b, T* c, int n) {
  int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  int row = kLanesPickRows ? x : y, column = kLanesPickRows ? y : x;
  T sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
__global__ void summing_in_memory(const float* a, const float* b, float* c, int n) {
  int column = thread_index(), row = blockIdx.y * blockDim.y + threadIdx.y;
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

template <int kTile, bool kConflicts>
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    left[y][x] = a[row * n + start + x];
    (kConflicts ? right[x][y] : right[y][x]) = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * (kConflicts ? right[x][k] : right[k][x]);
    __syncthreads();
  }
  c[row * n + column] = sum;
}

/// Each of 16 x 16 threads has kEach x kEach results.
template <int kEach>
__global__ void in_registers(const float* a, const float* b, float* c, int n) {
  constexpr int kTile = 16 * kEach;
  __shared__ float left[kTile][16], right[16][kTile];
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * kTile, side = blockIdx.x * kTile;
  float sums[kEach][kEach] = {};
  for (int start = 0; start < n; start += 16) {
    for (int i = 0; i < kEach; ++i) {
      left[y + 16 * i][x] = a[(top + y + 16 * i) * n + start + x];
      right[y][x + 16 * i] = b[(start + y) * n + side + x + 16 * i];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < kEach; ++i)
        for (int j = 0; j < kEach; ++j) sums[i][j] += left[y + 16 * i][k] * right[k][x + 16 * j];
    __syncthreads();
  }
  for (int i = 0; i < kEach; ++i)
    for (int j = 0; j < kEach; ++j) c[(top + y + 16 * i) * n + side + x + 16 * j] = sums[i][j];
}

namespace wmma = nvcuda::wmma;
using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using Right = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using Sums = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void tensor_naive(const half* a, const half* b, float* c, int n) {
  int row = (blockIdx.y * 4 + threadIdx.y) * 16, column = blockIdx.x * 16;
  Left left;
  Right right;
  Sums sums;
  wmma::fill_fragment(sums, 0);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(left, a + row * n + k, n);
    wmma::load_matrix_sync(right, b + k * n + column, n);
    wmma::mma_sync(sums, left, right, sums);
  }
  wmma::store_matrix_sync(c + row * n + column, sums, n, wmma::mem_row_major);
}

template <int kPitch>
__global__ void tensor_tiled(const half* a, const half* b, float* c, int n) {
  __shared__ __align__(32) half lefts[64][kPitch], rights[64][kPitch];
  int warp = threadIdx.x / 32, top = blockIdx.y * 64, side = blockIdx.x * 64;
  Left left;
  Right right;
  Sums sums[4];
  for (Sums& each : sums) wmma::fill_fragment(each, 0);
  for (int start = 0; start < n; start += 64) {
    for (int i = 0; i < 4; ++i) {
      int y = i * 16 + threadIdx.x / 8, x = threadIdx.x % 8 * 8;
      *(int4*)&lefts[y][x] = *(const int4*)&a[(top + y) * n + start + x];
      *(int4*)&rights[y][x] = *(const int4*)&b[(start + y) * n + side + x];
    }
    __syncthreads();
    for (int k = 0; k < 64; k += 16) {
      wmma::load_matrix_sync(left, &lefts[warp * 16][k], kPitch);
      for (int j = 0; j < 4; ++j) {
        wmma::load_matrix_sync(right, &rights[k][j * 16], kPitch);
        wmma::mma_sync(sums[j], left, right, sums[j]);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < 4; ++j)
    wmma::store_matrix_sync(c + (top + warp * 16) * n + side + j * 16, sums[j], n, wmma::mem_row_major);
}

__global__ void times_vector(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[thread_index() / 32 * n + k] * x[k];
  for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x % 32 == 0) y[thread_index() / 32] = sum;
}

int main() {
  constexpr int n = 512, kLarge = 768;
  float *a = noise(4 * kMega), *b = noise(kMega), *c = zeros<float>(kMega);
  double* wide = zeros<double>(3 * n * n);
  half* halves = zeros<half>(2 * kMega);
  auto grid = [](int side, int tile) { return dim3(side / tile, side / tile); };
  dim3 square(16, 16), large(32, 32);
  label("naive_lanes_pick_rows"), naive<float, true><<<grid(384, 16), square>>>(a, b, c, 384);
  label("naive", 128), naive<float, false><<<grid(128, 16), square>>>(a, b, c, 128);
  label("naive", n), naive<float, false><<<grid(n, 16), square>>>(a, b, c, n);
  label("naive_double"), naive<double, false><<<grid(n, 32), large>>>(wide, wide + n * n, wide + 2 * n * n, n);
  label("summing_in_memory"), summing_in_memory<<<grid(384, 16), square>>>(a, b, c, 384);
  label("tiled", 8), tiled<8, false><<<grid(n, 8), dim3(8, 8)>>>(a, b, c, n);
  label("tiled", 16), tiled<16, false><<<grid(n, 16), square>>>(a, b, c, n);
  label("tiled", 32), tiled<32, false><<<grid(n, 32), large>>>(a, b, c, n);
  label("tiled_with_conflicts"), tiled<32, true><<<grid(n, 32), large>>>(a, b, c, n);
  label("in_registers", 2), in_registers<2><<<grid(kLarge, 32), square>>>(a, b, c, kLarge);
  label("in_registers", 4), in_registers<4><<<grid(kLarge, 64), square>>>(a, b, c, kLarge);
  label("in_registers", 8), in_registers<8><<<grid(kLarge, 128), square>>>(a, b, c, kLarge);
  label("tensor_naive"),
      tensor_naive<<<dim3(kLarge / 16, kLarge / 64), dim3(32, 4)>>>(halves, halves + kMega, c, kLarge);
  label("tensor_tiled"), tensor_tiled<64><<<grid(kLarge, 64), 128>>>(halves, halves + kMega, c, kLarge);
  label("tensor_padded"), tensor_tiled<72><<<grid(kLarge, 64), 128>>>(halves, halves + kMega, c, kLarge);
  label("times_vector"), times_vector<<<256, 256>>>(a, b, c, 2048);
  return cudaDeviceSynchronize();
}
