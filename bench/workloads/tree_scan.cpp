#include "harness/harness.h"

int main() {
  constexpr int kRun = 512, kRuns = 1 << 15;
  Buffer<int> in(random_values<int>(kRun * kRuns, 100)), out(kRun * kRuns);
  measure(out, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel for
    for (int run = 0; run < kRuns; run++)
      for (int i = run * kRun, sum = 0; i < (run + 1) * kRun; sum += in[i++]) out[i] = sum;
#else
    LAUNCH(tree_scan, Extent{kRuns}, Extent{kRun / 2}, in, out);
#endif
  });
}
