// Each thread loads its share of two tiles, and makes one result.
#include "product.h"

constexpr int kTile = 32;

__global__ void multiply(const __half* a, const __half* b, float* c, int n) {
  __shared__ __half tile_a[kTile][kTile], tile_b[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  float sum = 0;
  for (int k = 0; k < n; k += kTile) {
    tile_a[y][x] = a[(top + y) * n + k + x];
    tile_b[y][x] = b[(left + y) * n + k + x];
    __syncthreads();
    for (int i = 0; i < kTile; i++) sum += float(tile_a[y][i]) * float(tile_b[x][i]);
    __syncthreads();
  }
  c[(top + y) * n + left + x] = sum;
}

void launch(const Product& p) { multiply<<<dim3(p.n / kTile, p.n / kTile), dim3(kTile, kTile)>>>(p.a, p.b, p.c, p.n); }
