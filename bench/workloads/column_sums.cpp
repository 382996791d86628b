#include "harness/harness.h"

int main() {
  constexpr int kSide = 500, kDepth = 80, kPlane = kSide * kSide;
  Buffer<float> density(random_values<float>(kPlane * kDepth, 16)), pressure(kPlane * kDepth);
  measure(pressure, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel
    for (int z = 0; z < kDepth; z++) {
#pragma omp for simd
      for (int i = z * kPlane; i < (z + 1) * kPlane; i++) pressure[i] = (z ? pressure[i - kPlane] : 0) + density[i];
    }
#else
    Extent grid{blocks_for(kSide, 32), blocks_for(kSide, 8)}, block{32, 8};
    LAUNCH(column_sums, grid, block, density, pressure, kSide, kDepth);
#endif
  });
}
