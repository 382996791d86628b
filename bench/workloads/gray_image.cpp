#include "harness/harness.h"

int main() {
  constexpr int kWidth = 7000, kHeight = 5000;
  Buffer<unsigned char> rgb(random_values<unsigned char>(3 * kWidth * kHeight, 256)), gray(kWidth * kHeight);
  measure(gray, [&] {
#ifdef BENCH_NATIVE
    const unsigned char* in = rgb;
    unsigned char* out = gray;
#pragma omp parallel for simd firstprivate(in, out)
    for (long i = 0; i < kWidth * kHeight; i++)
      out[i] = (77 * in[3 * i] + 150 * in[3 * i + 1] + 29 * in[3 * i + 2]) >> 8;
#else
    const Extent grid{blocks_for(kWidth, 32), blocks_for(kHeight, 8)}, block{32, 8};
    LAUNCH(to_gray, grid, block, rgb, gray, kWidth, kHeight);
#endif
  });
}
