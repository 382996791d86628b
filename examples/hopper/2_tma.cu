// One thread asks the copy engine for both tiles, and all wait on an mbarrier for their bytes.
#include "instructions.cuh"
#include "product.h"

constexpr int kTile = 32;

__global__ void multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c,
                         int n) {
  __shared__ alignas(128) __half tile_a[kTile][kTile], tile_b[kTile][kTile];
  __shared__ Mbarrier landed;
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  if (x == 0 && y == 0) landed.init(1);
  float sum = 0;
  for (int k = 0; k < n; k += kTile) {
    __syncthreads();
    if (x == 0 && y == 0) {
      landed.arrive_expecting(sizeof tile_a + sizeof tile_b);
      load_tile(tile_a, a, top, k, landed);
      load_tile(tile_b, b, left, k, landed);
    }
    landed.wait(k / kTile);
    for (int i = 0; i < kTile; i++) sum += float(tile_a[y][i]) * float(tile_b[x][i]);
  }
  c[(top + y) * n + left + x] = sum;
}

void launch(const Product& p) {
  auto map = [&](__half* matrix) { return tensor_map(matrix, p.n, kTile, kTile, CU_TENSOR_MAP_SWIZZLE_NONE); };
  multiply<<<dim3(p.n / kTile, p.n / kTile), dim3(kTile, kTile)>>>(map(p.a), map(p.b), p.c, p.n);
}
