#include "harness/harness.h"

int main() {
  constexpr int kWidth = 2000, kRows = 8192;
  Buffer<float> in(random_values<float>(kWidth * kRows, 1000, 100)), out(kWidth * kRows);
  measure(out, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel for
    for (int row = 0; row < kRows; row++) {
      const float* x = &in[row * kWidth];
      float *y = &out[row * kWidth], most = x[0], sum = 0;
#pragma omp simd reduction(max : most)
      for (int i = 0; i < kWidth; i++) most = std::fmax(most, x[i]);
#pragma omp simd reduction(+ : sum)
      for (int i = 0; i < kWidth; i++) sum += y[i] = std::exp(x[i] - most);
      for (int i = 0; i < kWidth; i++) y[i] *= 1 / sum;
    }
#else
    LAUNCH(softmax, Extent{kRows}, Extent{128}, in, out, kWidth);
#endif
  });
}
