#include "harness/harness.h"

int main() {
  constexpr int kRows = 1 << 18, kColumns = 100;
  Buffer<float> matrix(random_values<float>(kRows * kColumns, 16)), x(random_values<float>(kColumns, 16)), y(kRows);
  measure(y, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel for
    for (int row = 0; row < kRows; row++) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int k = 0; k < kColumns; k++) sum += matrix[row * kColumns + k] * x[k];
      y[row] = sum;
    }
#else
    LAUNCH(row_products, Extent{kRows / 128}, Extent{128}, matrix, x, y, kColumns);
#endif
  });
}
