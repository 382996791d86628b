// Kernels as people write them. kernels.h100 has Nsight Compute's counters for each, as built by nvcc 13.
#include <cstdio>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

struct Point {
  float x, y, z;
};
struct Quad {
  float a, b, c, d;
};

__constant__ float weights[8];
__device__ float table[256];

__global__ void copy_points(const Point* in, Point* out) { out[INDEX] = in[INDEX]; }
__global__ void copy_quads(const Quad* in, Quad* out) { out[INDEX] = in[INDEX]; }
__global__ void one_of_float4(const float4* in, float* out) { out[INDEX] = in[INDEX].y; }

__global__ void two_of_float4(const float4* in, float* out) {
  float4 v = in[INDEX];
  out[INDEX] = v.x + v.w;
}

__global__ void three_of_float4(const float4* in, float* out) {
  float4 v = in[INDEX];
  out[INDEX] = v.x + v.y + v.z;
}

__global__ void gray(const uchar3* in, unsigned char* out) {
  uchar3 v = in[INDEX];
  out[INDEX] = (v.x + v.y + v.z) / 3;
}

__global__ void invert(uchar4* pixels) {
  uchar4 v = pixels[INDEX];
  pixels[INDEX] = make_uchar4(255 - v.x, 255 - v.y, 255 - v.z, v.w);
}

__global__ void grid_stride(const float* __restrict__ in, float* out, int n) {
  for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) out[i] += 2 * in[i];
}

__global__ void chunk_per_thread(const float* in, float* out, int chunk) {
  float sum = 0;
  for (int k = 0; k < chunk; ++k) sum += in[INDEX * chunk + k];
  out[INDEX] = sum;
}

__global__ void both_branches(const float* a, const float* b, float* out) {
  if (threadIdx.x % 2)
    out[INDEX] = a[INDEX] + 1;
  else
    out[INDEX] = b[INDEX] * 3;
}

__global__ void either_array(const float* a, const float* b, float* out) {
  out[INDEX] = threadIdx.x % 4 ? a[INDEX] : b[INDEX];
}

__global__ void stencil(const float* in, float* out, int n) {
  int i = INDEX;
  if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i] + in[i + 1];
}

__global__ void constants(float* out) { out[INDEX] = weights[threadIdx.x % 8] + table[threadIdx.x * 2]; }

__global__ void histogram(const int* in, int* out) {
  __shared__ int bins[64];
  if (threadIdx.x < 64) bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[(in[INDEX] + threadIdx.x * 2) % 64], threadIdx.x);
  __syncthreads();
  if (threadIdx.x < 64) atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

__global__ void reduce_interleaved(const float* in, float* out) {
  extern __shared__ float part[];
  part[threadIdx.x] = in[INDEX];
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    unsigned at = 2 * step * threadIdx.x;
    if (at < blockDim.x) part[at] += part[at + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

__global__ void reduce_sequential(const float* in, float* out) {
  __shared__ float part[128];
  part[threadIdx.x] = in[INDEX];
  __syncthreads();
  for (int step = 64; step > 0; step /= 2) {
    if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

__global__ void reduce_shuffle(const float* in, float* out) {
  float sum = in[INDEX];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) out[INDEX / 32] = sum;
}

__global__ void shared_neighbours(const float* in, float* out) {
  __shared__ float tile[256];
  tile[2 * threadIdx.x] = in[INDEX];
  tile[2 * threadIdx.x + 1] = 1;
  __syncthreads();
  out[INDEX] = tile[2 * (threadIdx.x ^ 32)] * tile[2 * (threadIdx.x ^ 32) + 1];
}

__global__ void shared_quads(const float* in, float* out) {
  __shared__ Quad tile[128];
  float v = in[INDEX];
  tile[threadIdx.x] = {v, v + 1, v + 2, v + 3};
  __syncthreads();
  Quad q = tile[threadIdx.x ^ 32];
  out[INDEX] = q.a + q.b * q.c;
}

__global__ void shared_after_odd_array(const float* in, float* out) {
  __shared__ char flags[5];
  __shared__ short tile[128];
  if (threadIdx.x < 5) flags[threadIdx.x] = threadIdx.x;
  tile[threadIdx.x] = in[INDEX];
  __syncthreads();
  out[INDEX] = tile[127 - threadIdx.x] + flags[threadIdx.x % 5];
}

__global__ void matmul_naive(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

template <class T, int kPadding>
__device__ void matmul(const T* a, const T* b, T* c, int n) {
  __shared__ T left[16][16 + kPadding], right[16][16 + kPadding];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
  T sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void matmul_tiled(const float* a, const float* b, float* c, int n) { matmul<float, 0>(a, b, c, n); }
__global__ void matmul_padded(const float* a, const float* b, float* c, int n) { matmul<float, 1>(a, b, c, n); }
__global__ void matmul_double(const double* a, const double* b, double* c, int n) { matmul<double, 0>(a, b, c, n); }

__device__ __noinline__ float first_of(const float* values) { return values[threadIdx.x]; }

__global__ void generic_pointers(const float* in, float* out) {
  __shared__ float tile[128];
  tile[127 - threadIdx.x] = first_of(in);
  __syncthreads();
  out[INDEX] = first_of(tile) + first_of(threadIdx.x % 2 ? tile : in);
}

__global__ void local_array(const int* in, int* out) {
  int counts[16] = {};
  for (int k = 0; k < 4; ++k) counts[(in[k] + threadIdx.x + k) % 16] += k;
  out[INDEX] = counts[threadIdx.x % 7];
}

int main() {
  char *a, *b, *c;
  for (char** buffer : {&a, &b, &c}) {
    cudaMalloc(buffer, 1 << 16);
    cudaMemset(*buffer, 0, 1 << 16);
  }
  float *in = (float*)a, *other = (float*)b, *out = (float*)c;
  copy_points<<<2, 128>>>((Point*)a, (Point*)c);
  copy_quads<<<2, 128>>>((Quad*)a, (Quad*)c);
  one_of_float4<<<2, 128>>>((float4*)a, out);
  two_of_float4<<<2, 128>>>((float4*)a, out);
  three_of_float4<<<2, 128>>>((float4*)a, out);
  gray<<<2, 128>>>((uchar3*)a, (unsigned char*)c);
  invert<<<2, 128>>>((uchar4*)c);
  grid_stride<<<2, 128>>>(in, out, 1500);
  chunk_per_thread<<<2, 128>>>(in, out, 6);
  both_branches<<<2, 128>>>(in, other, out);
  either_array<<<2, 128>>>(in, other, out);
  stencil<<<2, 128>>>(in, out, 250);
  constants<<<2, 128>>>(out);
  histogram<<<2, 128>>>((int*)a, (int*)c);
  reduce_interleaved<<<2, 128, 512>>>(in, out);
  reduce_sequential<<<2, 128>>>(in, out);
  reduce_shuffle<<<2, 128>>>(in, out);
  shared_neighbours<<<2, 128>>>(in, out);
  shared_quads<<<2, 128>>>(in, out);
  shared_after_odd_array<<<2, 128>>>(in, out);
  dim3 grid(2, 2), block(16, 16);
  matmul_naive<<<grid, block>>>(in, other, out, 32);
  matmul_tiled<<<grid, block>>>(in, other, out, 32);
  matmul_padded<<<grid, block>>>(in, other, out, 32);
  matmul_double<<<grid, block>>>((double*)a, (double*)b, (double*)c, 32);
  generic_pointers<<<2, 128>>>(in, out);
  local_array<<<2, 128>>>((int*)a, (int*)c);
  return cudaDeviceSynchronize();
}
