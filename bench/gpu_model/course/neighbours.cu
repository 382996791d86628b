// Stencils, convolutions and sparse rows.
#include "../cases.h"

__constant__ float weights[81];

template <bool kLanesPickRows>
__global__ void five_points(const float* in, float* out, int n) {
  int u = thread_index(), v = blockIdx.y * blockDim.y + threadIdx.y, i = kLanesPickRows ? u * n + v : v * n + u;
  if (u > 0 && v > 0 && u < n - 1 && v < n - 1) out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}
__global__ void seven_points(const float* in, float* out, int n) {
  int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  for (int z = 1; z < n - 1; ++z) {
    int i = (z * n + y) * n + x;
    out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
  }
}
__global__ void convolve(const float* in, const float* filter, float* out, int n, int radius) {
  int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int j = -radius; j <= radius; ++j)
    for (int i = -radius; i <= radius; ++i)
      if (x + i >= 0 && x + i < n && y + j >= 0 && y + j < n)
        sum += in[(y + j) * n + x + i] * filter[(j + radius) * (2 * radius + 1) + i + radius];
  out[y * n + x] = sum;
}
__global__ void convolve_clamped(const float* in, float* out, int n) {
  int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int j = 0; j < 7; ++j)
    for (int i = 0; i < 7; ++i)
      sum += in[min(max(y + j - 3, 0), n - 1) * n + min(max(x + i - 3, 0), n - 1)] * weights[j * 7 + i];
  out[y * n + x] = sum;
}
__global__ void convolve_tiled(const float* in, float* out, int n) {
  __shared__ float tile[22][22];
  for (int i = threadIdx.y * 16 + threadIdx.x; i < 22 * 22; i += 256) {
    int x = blockIdx.x * 16 + i % 22 - 3, y = blockIdx.y * 16 + i / 22 - 3;
    tile[i / 22][i % 22] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 7; ++j)
    for (int i = 0; i < 7; ++i) sum += tile[threadIdx.y + j][threadIdx.x + i] * weights[j * 7 + i];
  out[(blockIdx.y * 16 + threadIdx.y) * n + thread_index()] = sum;
}
template <int kLanes>
__global__ void sparse_rows(const int* starts, const int* columns, const float* values, const float* x, float* y) {
  int row = thread_index() / kLanes;
  float sum = 0;
  for (int k = starts[row] + threadIdx.x % kLanes; k < starts[row + 1]; k += kLanes) sum += values[k] * x[columns[k]];
  for (int d = kLanes / 2; d; d /= 2) sum += __shfl_down_sync(~0U, sum, d);
  if (threadIdx.x % kLanes == 0) y[row] = sum;
}
__global__ void search(const int* sorted, int* out, int n) {
  int wanted = scramble(thread_index()) % n, low = 0, high = n;
  while (low < high) {
    int middle = (low + high) / 2;
    sorted[middle] < wanted ? low = middle + 1 : high = middle;
  }
  out[thread_index()] = low;
}

int main() {
  constexpr int kRows = 65536;
  float *in = noise(4 * kMega), *out = zeros<float>(4 * kMega), *filter = noise(kRows);
  int* starts = filled<int>(kRows + 1, [](unsigned i) { return i * 32 + scramble(i) % 32; });
  int* columns = filled<int>(kRows * 33, [](unsigned i) { return scramble(i) % kRows; });
  int* sorted = filled<int>(kMega, [](unsigned i) { return i; });
  dim3 square(16, 16);
  label("five_points"), five_points<false><<<dim3(64, 256), dim3(32, 8)>>>(in, out, 2048);
  label("five_points_lanes_pick_rows"), five_points<true><<<dim3(64, 256), dim3(32, 8)>>>(in, out, 2048);
  label("seven_points"), seven_points<<<dim3(5, 40), dim3(32, 4)>>>(in, out, 160);
  for (int radius : {1, 3})
    label("convolve", radius), convolve<<<dim3(64, 64), square>>>(in, filter, out, 1024, radius);
  label("convolve_clamped"), convolve_clamped<<<dim3(64, 64), square>>>(in, out, 1024);
  label("convolve_tiled"), convolve_tiled<<<dim3(64, 64), square>>>(in, out, 1024);
  label("sparse_row_for_each_thread"), sparse_rows<1><<<kRows / 256, 256>>>(starts, columns, in, filter, out);
  label("sparse_row_for_each_warp"), sparse_rows<32><<<kRows / 8, 256>>>(starts, columns, in, filter, out);
  label("search"), search<<<1024, 256>>>(sorted, (int*)out, kMega);
  return cudaDeviceSynchronize();
}
