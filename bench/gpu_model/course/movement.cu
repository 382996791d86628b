// Copies, strides, records and transposes.
#include "../cases.h"

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = thread_index();
  if (i < n) c[i] = a[i] + b[i];
}
__global__ void add_striding(const float* a, const float* b, float* c, int n) {
  for (int i = thread_index(); i < n; i += thread_count()) c[i] = a[i] + b[i];
}
__global__ void add_chunks(const float* a, const float* b, float* c, int each) {
  for (int i = thread_index() * each, end = i + each; i < end; ++i) c[i] = a[i] + b[i];
}
__global__ void scale_strided(float* a, int stride) { a[thread_index() * stride] *= 2; }
__global__ void gather(const float* in, const int* from, float* out) { out[thread_index()] = in[from[thread_index()]]; }
__global__ void scatter(const float* in, const int* to, float* out) { out[to[thread_index()]] = in[thread_index()]; }

struct Particle {
  float x, y, z, vx, vy, vz, mass, charge;
};
__global__ void move_records(Particle* all) {
  Particle& p = all[thread_index()];
  p.x += p.vx, p.y += p.vy, p.z += p.vz;
}
__global__ void gray(const unsigned char* rgb, unsigned char* out) {
  int i = thread_index();
  out[i] = 0.21f * rgb[3 * i] + 0.72f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
}

template <bool kReadsRows>
__global__ void transpose(const float* in, float* out, int n) {
  int x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y;
  kReadsRows ? out[x * n + y] = in[y * n + x] : out[y * n + x] = in[x * n + y];
}
template <int kPadding, int kRows>
__global__ void transpose_tiled(const float* in, float* out, int n) {
  __shared__ float tile[32][32 + kPadding];
  int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int y = 0; y < 32; y += kRows) tile[y + threadIdx.y][x] = in[(top + y + threadIdx.y) * n + left + x];
  __syncthreads();
  for (int y = 0; y < 32; y += kRows) out[(left + y + threadIdx.y) * n + top + x] = tile[x][y + threadIdx.y];
}

int main() {
  constexpr int kCount = 8 * kMega, kSide = 2048;
  float *a = zeros<float>(2 * kCount), *b = zeros<float>(kCount), *c = zeros<float>(kCount);
  int* places = filled<int>(kCount / 4, [](unsigned i) { return scramble(i) % kCount; });
  for (int n : {65536, kMega, kCount}) label("add", n), add<<<n / 256, 256>>>(a, b, c, n);
  for (int threads : {8, 32, 1024}) label("add_blocks_of", threads), add<<<kMega / threads, threads>>>(a, b, c, kMega);
  for (int blocks : {1, 16, 1024}) label("add_striding", blocks), add_striding<<<blocks, 256>>>(a, b, c, 2 * kMega);
  label("add_one_thread"), add_striding<<<1, 1>>>(a, b, c, 16384);
  for (int each : {4, 32}) label("add_chunks", each), add_chunks<<<kCount / 2 / each / 256, 256>>>(a, b, c, each);
  for (int stride : {2, 8, 32}) label("scale_strided", stride), scale_strided<<<2048, 256>>>(a, stride);
  label("gather"), gather<<<kCount / 1024, 256>>>(a, places, c);
  label("scatter"), scatter<<<kCount / 1024, 256>>>(a, places, c);
  label("move_records"), move_records<<<4096, 256>>>((Particle*)a);
  label("gray"), gray<<<16384, 256>>>((unsigned char*)a, (unsigned char*)c);
  for (int width : {32, 16}) {
    dim3 block(width, 256 / width), grid(kSide / block.x, kSide / block.y);
    label("transpose_reading_rows", width), transpose<true><<<grid, block>>>(a, c, kSide);
    label("transpose_writing_rows", width), transpose<false><<<grid, block>>>(a, c, kSide);
  }
  dim3 tiles(kSide / 32, kSide / 32);
  label("transpose_tiled"), transpose_tiled<0, 8><<<tiles, dim3(32, 8)>>>(a, c, kSide);
  label("transpose_padded"), transpose_tiled<1, 8><<<tiles, dim3(32, 8)>>>(a, c, kSide);
  label("transpose_large_blocks"), transpose_tiled<1, 32><<<tiles, dim3(32, 32)>>>(a, c, kSide);
  return cudaDeviceSynchronize();
}
