// Scattered sums of floats flush subnormals as a GPU's do, whether a warp's terms are ordinary, zero or tiny.
#include <cmath>
#include <cstdio>

constexpr int kThreads = 64, kCells = 2 * kThreads;

__global__ void add_singly(float* cells, const int* places, const float* terms) {
  int at = places[threadIdx.x];
  atomicAdd(cells + 2 * at, terms[2 * at]);
  __syncthreads();
  atomicAdd(cells + 2 * at + 1, terms[2 * at + 1]);
}

__global__ void add_pairs(float* cells, const int* places, const float* terms) {
  int at = places[threadIdx.x];
  float first = terms[2 * at], second = terms[2 * at + 1], *cell = cells + 2 * at;
  atomicAdd(cell, first);
  atomicAdd(cell + 1, second);
}

float flushed(float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.0F, x) : x; }

int main() {
  const float olds[] = {0x1p-140F, -0x1p-130F, 0x1.000002p-126F, -0.0F, -0x1p-100F, 3, 0x1p-110F};
  const float kinds[][3] = {{1, 0x1p-100F, -3}, {0.0F, -0.0F, 1}, {-0x1p-126F, 0x1p-135F, 0}};
  float *cells, *terms;
  int* places;
  cudaMallocManaged(&cells, kCells * sizeof *cells);
  cudaMallocManaged(&terms, kCells * sizeof *terms);
  cudaMallocManaged(&places, kThreads * sizeof *places);
  for (int i = 0; i < kThreads; i++) places[i] = i * 5 % kThreads;
  for (auto kernel : {add_singly, add_pairs}) {
    for (const auto& kind : kinds) {
      for (int i = 0; i < kCells; i++) cells[i] = olds[i % 7], terms[i] = kind[i % 3];
      kernel<<<1, kThreads>>>(cells, places, terms);
      cudaDeviceSynchronize();
      int right = 0;
      for (int i = 0; i < kCells; i++) {
        float expected = flushed(flushed(olds[i % 7]) + flushed(terms[i]));
        right += __builtin_bit_cast(int, cells[i]) == __builtin_bit_cast(int, expected);
      }
      printf("%d of %d\n", right, kCells);
    }
  }
}
