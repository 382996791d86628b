#include "harness/harness.h"

int main() {
  constexpr int kRun = 256, kRuns = 1 << 16;
  Buffer<int> in(random_values<int>(kRun * kRuns, 100)), out(kRun * kRuns);
  measure(out, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel for
    for (int run = 0; run < kRuns; run++)
      for (int i = run * kRun, sum = 0; i < (run + 1) * kRun; i++) out[i] = sum += in[i];
#else
    LAUNCH(scan, Extent{kRuns}, Extent{kRun}, in, out);
#endif
  });
}
