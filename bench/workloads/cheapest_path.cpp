#include "harness/harness.h"

int main() {
  constexpr int kWidth = 100000, kRows = 300;
  Buffer<int> costs(random_values<int>(kWidth * kRows, 10)), even(kWidth), odd(kWidth);
  measure(odd, [&] {
    for (int row = 0; row < kRows; row++) {
      const Buffer<int>&above = row % 2 ? even : odd, &below = row % 2 ? odd : even;
#ifdef BENCH_NATIVE
      int *in = above, *out = below, *cost = &costs[row * kWidth];
      if (row == 0) std::fill_n(in, kWidth, 0);
      out[0] = std::min(in[0], in[1]) + cost[0];
      out[kWidth - 1] = std::min(in[kWidth - 2], in[kWidth - 1]) + cost[kWidth - 1];
#pragma omp parallel for simd firstprivate(in, out, cost)
      for (int x = 1; x < kWidth - 1; x++) out[x] = std::min(in[x], std::min(in[x - 1], in[x + 1])) + cost[x];
#else
      LAUNCH(descend, Extent{blocks_for(kWidth, 256)}, Extent{256}, above, costs, below, row, kWidth);
#endif
    }
  });
}
