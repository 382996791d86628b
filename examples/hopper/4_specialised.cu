// One warp only loads, and runs ahead of the two warpgroups that multiply, round a ring of stages.
#include "instructions.cuh"
#include "product.h"

constexpr int kTile = 128, kDepth = 64, kStages = 3, kConsumers = 256;

struct Ring {
  __half a[kStages][kTile][kDepth], b[kStages][kTile][kDepth];
  Mbarrier full[kStages], empty[kStages];
};

__global__ void multiply(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float* c,
                         int n) {
  Ring& ring = aligned_shared<Ring>();
  int group = threadIdx.x / 128, top = blockIdx.y * kTile, left = blockIdx.x * kTile;
  if (threadIdx.x < kStages) ring.full[threadIdx.x].init(1), ring.empty[threadIdx.x].init(kConsumers);
  __syncthreads();

  if (threadIdx.x < kConsumers) {
    Accumulators sums;
    for (int step = 0; step < n / kDepth; step++) {
      int stage = step % kStages;
      ring.full[stage].wait(step / kStages);
      sums.add_product(ring.a[stage][64 * group], ring.b[stage][0]);
      ring.empty[stage].arrive();
    }
    sums.store(c + (top + 64 * group) * n + left, n);
  } else if (threadIdx.x == kConsumers) {
    for (int step = 0; step < n / kDepth; step++) {
      int stage = step % kStages;
      ring.empty[stage].wait(step / kStages - 1);
      ring.full[stage].arrive_expecting(sizeof ring.a[0] + sizeof ring.b[0]);
      load_tile(ring.a[stage], a, top, step * kDepth, ring.full[stage]);
      load_tile(ring.b[stage], b, left, step * kDepth, ring.full[stage]);
    }
  }
}

void launch(const Product& p) {
  constexpr int kBytes = sizeof(Ring) + 1024;
  auto map = [&](__half* matrix) { return tensor_map(matrix, p.n, kTile, kDepth, CU_TENSOR_MAP_SWIZZLE_128B); };
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  multiply<<<dim3(p.n / kTile, p.n / kTile), kConsumers + 32, kBytes>>>(map(p.a), map(p.b), p.c, p.n);
}
