#include "harness/harness.h"

int main() {
  constexpr int kSide = 1088, kTile = 64;
  Buffer<float> a(random_values<float>(kSide * kSide, 16)), b(random_values<float>(kSide * kSide, 16)),
      c(kSide * kSide);
  measure(c, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel for
    for (int left = 0; left < kSide; left += kTile)
      for (int row = 0; row < kSide; row++) {
        float sums[kTile] = {};
        for (int k = 0; k < kSide; k++)
          for (int j = 0; j < kTile; j++) sums[j] += a[row * kSide + k] * b[k * kSide + left + j];
        std::copy_n(sums, kTile, &c[row * kSide + left]);
      }
#else
    const Extent grid{kSide / kTile, kSide / kTile};
    LAUNCH(gemm, grid, Extent{256}, a, b, c, kSide);
#endif
  });
}
