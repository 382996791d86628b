// Two neighbouring blocks need the same tile of A, so each loads half of it for both.
#include "instructions.cuh"
#include "product.h"

constexpr int kTile = 128, kDepth = 64, kStages = 3, kConsumers = 256;

struct Ring {
  __half a[kStages][kTile][kDepth], b[kStages][kTile][kDepth];
  Mbarrier full[kStages], empty[kStages];
};

__global__ void __cluster_dims__(2)
    multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c, int n) {
  Ring& ring = aligned_shared<Ring>();
  int group = threadIdx.x / 128, rank = blockIdx.x % 2, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  // A stage is empty when both warpgroups of both blocks are done with it.
  if (threadIdx.x < kStages) ring.full[threadIdx.x].init(1), ring.empty[threadIdx.x].init(4);
  sync_cluster();

  if (threadIdx.x < kConsumers) {
    Accumulators sums;
    for (int step = 0; step < n / kDepth; step++) {
      int stage = step % kStages;
      ring.full[stage].wait(step / kStages);
      sums.add_product(ring.a[stage][64 * group], ring.b[stage][0]);
      if (threadIdx.x % 128 < 2) ring.empty[stage].arrive_in(threadIdx.x % 128);
    }
    sums.store(c + (top + 64 * group) * n + left, n);
  } else if (threadIdx.x == kConsumers) {
    for (int step = 0; step < n / kDepth; step++) {
      int stage = step % kStages;
      ring.empty[stage].wait(step / kStages - 1);
      ring.full[stage].arrive_expecting(sizeof ring.a[0] + sizeof ring.b[0]);
      multicast_tile(ring.a[stage][64 * rank], a, top + 64 * rank, step * kDepth, ring.full[stage], 0b11);
      load_tile(ring.b[stage], b, left, step * kDepth, ring.full[stage]);
    }
  }
  sync_cluster();  // The other block may still have arrivals to make here.
}

void launch(const Product& p) {
  constexpr int kBytes = sizeof(Ring) + 1024;
  auto map = [&](__half* matrix, int rows) {
    return tensor_map(matrix, p.n, rows, kDepth, CU_TENSOR_MAP_SWIZZLE_128B);
  };
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  multiply<<<dim3(p.n / kTile, p.n / kTile), kConsumers + 32, kBytes>>>(map(p.a, kTile / 2), map(p.b, kTile), p.c, p.n);
}
