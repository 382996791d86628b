#include "harness/harness.h"

int main() {
  constexpr int kWidth = 3000, kHeight = 2000;
  Buffer<float> in(random_values<float>(kWidth * kHeight, 256)), filter(random_values<float>(25, 16, 16)),
      out(kWidth * kHeight);
  measure(out, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel for
    for (int y = 0; y < kHeight; y++) {
      auto filter_at = [&](int x, auto column) {
        float sum = 0;
        for (int dy = -2; dy <= 2; dy++)
          for (int dx = -2; dx <= 2; dx++)
            sum += filter[5 * dy + dx + 12] * in[std::clamp(y + dy, 0, kHeight - 1) * kWidth + column(x + dx)];
        out[y * kWidth + x] = sum;
      };
      for (int x : {0, 1, kWidth - 2, kWidth - 1}) filter_at(x, [](int at) { return std::clamp(at, 0, kWidth - 1); });
#pragma omp simd
      for (int x = 2; x < kWidth - 2; x++) filter_at(x, [](int at) { return at; });
    }
#else
    const Extent grid{blocks_for(kWidth, 16), blocks_for(kHeight, 16)}, block{16, 16};
    LAUNCH(convolve, grid, block, in, filter, out, kWidth, kHeight);
#endif
  });
}
