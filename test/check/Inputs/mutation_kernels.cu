// Correct kernels for mutate.py, which explains the comments.
// clang-format off
#include "array.h"

// ---- A sum by halving.
__global__ void sum(const int* in, int* total, int n) {
  __shared__ int part[128];
  int t = threadIdx.x, i = blockIdx.x * 128 + t;
  part[t] = 0;                                    // Z -> C
  if (i < n) part[t] = in[i];                     // A -> A
  __syncthreads();                                // -> Z A C
  for (int stride = 64; stride; stride /= 2) {
    if (t < stride) part[t] += part[t + stride];  // C -> C
    __syncthreads();                              // -> C D
  }
  if (t == 0) atomicAdd(total, part[0]);          // D
}
void run() {
  Array<int> in(300), total(1);
  in.fill();                                      // -> A C
  total.clear();                                  // -> D
  sum<<<3, 128>>>(in, total, 300);
}

// ---- A tiled matrix product.
__global__ void multiply(const float* a, const float* b, float* c, int n) {
  __shared__ float left[8][8], right[8][8];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 8 + y, column = blockIdx.x * 8 + x;
  float sum = 0;
  for (int start = 0; start < n; start += 8) {                   // -> A B
    left[y][x] = a[row * n + start + x];                         // A
    right[y][x] = b[(start + y) * n + column];                   // B
    __syncthreads();                                             // -> A B C
    for (int k = 0; k < 8; k++) sum += left[y][k] * right[k][x]; // C -> C
    __syncthreads();                                             // -> A B C
  }
  c[row * n + column] += sum;                                    // D
}
void run() {
  Array<float> a(24 * 24), c(24 * 24);
  a.fill();                                                      // -> A C
  c.clear();                                                     // -> D
  multiply<<<dim3(3, 3), dim3(8, 8)>>>(a, a, c, 24);
}

// ---- A histogram with a copy for each block.
__global__ void histogram(const unsigned char* bytes, unsigned* bins, int n) {
  __shared__ unsigned counts[64];
  int t = threadIdx.x;
  if (t / 64 == 0) counts[t] = 0;                     // A -> B
  __syncthreads();                                    // -> A B
  for (int i = blockIdx.x * 96 + t; i < n; i += 192)  // -> B
    atomicAdd(&counts[bytes[i]], 1);                  // B
  __syncthreads();                                    // -> B D
  if (t < 64) atomicAdd(&bins[t], counts[t]);         // D -> D
}
void run() {
  Array<unsigned char> bytes(1000);
  Array<unsigned> bins(64);
  bytes.fill(64);                                     // -> B
  bins.clear();                                       // -> D
  histogram<<<2, 96>>>(bytes, bins, 1000);
}

// ---- A scan in place.
__global__ void scan(int* data) {
  extern __shared__ int sums[];
  int t = threadIdx.x;
  sums[t] = data[t];                           // A
  for (int step = 1; step < 64; step *= 2) {   // -> defined
    __syncthreads();                           // -> A B C
    int before = 0;
    if (t + 1 > step) before = sums[t - step]; // B -> B
    __syncthreads();                           // -> B C
    sums[t] += before;                         // C
  }
  data[t] = sums[t];
}
void run() {
  Array<int> data(64);
  data.fill();                                 // -> A B C
  scan<<<1, 64, 64 * sizeof(int)>>>(data);
}

// ---- A stencil with a halo.
__global__ void smooth(const float* in, float* out, int n) {
  __shared__ float tile[66];
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  if (t / 2 == 0) tile[65 * t] = 0;                         // Z -> E
  __syncthreads();                                          // -> Z B C
  tile[t + 1] = in[i];                                      // A
  if (t == 0 && i > 0) tile[0] = in[i - 1];                 // B -> B
  if (t == 63 && i + 1 < n) tile[65] = in[i + 1];           // C -> C
  __syncthreads();                                          // -> A B C E
  out[i] = tile[t] + tile[t + 1] + tile[t + 2];             // E
}
void run() {
  Array<float> in(192), out(192);
  in.fill();                                                // -> A E
  smooth<<<3, 64>>>(in, out, 192);
}

// ---- A transpose whose edges are not whole tiles.
__global__ void transpose(const double* in, double* out, int n) {
  __shared__ double tile[8][9];
  int x = threadIdx.x, y = threadIdx.y, x0 = blockIdx.x * 8, y0 = blockIdx.y * 8;
  if (x0 + x < n && y0 + y < n) tile[y][x] = in[(y0 + y) * n + x0 + x];   // A -> A
  __syncthreads();                                                        // -> A B
  if (y0 + x < n && x0 + y < n) out[(x0 + y) * n + y0 + x] = -tile[x][y]; // B -> B
}
void run() {
  Array<double> in(13 * 13), out(13 * 13);
  in.fill();                                                              // -> A B
  transpose<<<dim3(2, 2), dim3(8, 8)>>>(in, out, 13);
}

// ---- A maximum within a warp, and the last block to finish takes the maximum of those.
__global__ void largest(const int* in, int* partial, unsigned* done, int* result) {
  __shared__ int best[32];
  int t = threadIdx.x, value = in[blockIdx.x * 32 + t];
  for (int step = 16; step; step /= 2) {
    best[t] = value;                                            // A
    __syncwarp();                                               // -> A B
    value = max(value, best[t ^ step]);                         // B
    __syncwarp();                                               // -> A B
  }
  if (t != 0) return;
  partial[blockIdx.x] = value;                                  // C
  __threadfence();                                              // -> C E
  if (atomicAdd(done, 1) != gridDim.x - 1) return;              // D
  for (int b = 0; b < gridDim.x; b++) value = max(value, partial[b]);  // E -> E
  *result = value;
}
void run() {
  Array<int> in(128), partial(4), result(1);
  Array<unsigned> done(1);
  cudaMemset(in, 3, 128 * sizeof(int));
  done.clear();                                                 // -> D
  largest<<<4, 32>>>(in, partial, done, result);
}

// ---- Compaction, with a polynomial from constant memory and a local array.
__constant__ float terms[4] = {1, 2, 3, 4};
__global__ void keep_large(const float* in, float* out, int* kept, int n) {
  __shared__ int count;
  int i = blockIdx.x * 64 + threadIdx.x;
  if (threadIdx.x == 0) count = 0;                           // A -> E
  __syncthreads();                                           // -> A E
  if (i >= n) return;                                        // -> B
  float powers[4] = {1, in[i]}, value = 0;                   // B
  for (int k = 2; k < 4; k++) powers[k] = powers[k - 1] * powers[1];  // C -> C
  for (int k = 0; k < 4; k++) value += terms[k] * powers[k]; // D -> D
  if (value > 1000)                                          // -> defined
    out[blockIdx.x * 64 + atomicAdd(&count, 1)] = value;     // E
  __syncthreads();                                           // -> E F
  if (threadIdx.x == 0) kept[blockIdx.x] = count;            // F
}
void run() {
  Array<float> in(100), out(128);
  Array<int> kept(2);
  in.fill();                                                 // -> B
  keep_large<<<2, 64>>>(in, out, kept, 100);
}
