// Two warpgroups multiply straight from shared memory, which the copy engine fills in the swizzle that `wgmma` reads.
#include "instructions.cuh"
#include "product.h"

constexpr int kTile = 128, kDepth = 64;

__global__ void multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c,
                         int n) {
  __shared__ alignas(1024) __half tile_a[kTile][kDepth], tile_b[kTile][kDepth];
  __shared__ Mbarrier landed;
  int group = threadIdx.x / 128, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  if (threadIdx.x == 0) landed.init(1);
  Accumulators sums;
  for (int k = 0; k < n; k += kDepth) {
    __syncthreads();
    if (threadIdx.x == 0) {
      landed.arrive_expecting(sizeof tile_a + sizeof tile_b);
      load_tile(tile_a, a, top, k, landed);
      load_tile(tile_b, b, left, k, landed);
    }
    landed.wait(k / kDepth);
    sums.add_product(tile_a[64 * group], tile_b[0]);
  }
  sums.store(c + (top + 64 * group) * n + left, n);
}

void launch(const Product& p) {
  auto map = [&](__half* matrix) { return tensor_map(matrix, p.n, kTile, kDepth, CU_TENSOR_MAP_SWIZZLE_128B); };
  multiply<<<dim3(p.n / kTile, p.n / kTile), 256>>>(map(p.a), map(p.b), p.c, p.n);
}
