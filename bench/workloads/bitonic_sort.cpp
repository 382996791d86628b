#include "harness/harness.h"

int main() {
  constexpr int kRun = 512, kRuns = 2048;
  Buffer<int> in(random_values<int>(kRun * kRuns, 1000000)), out(kRun * kRuns);
  measure(out, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel for
    for (int run = 0; run < kRuns; run++) {
      int* keys = &out[run * kRun];
      std::sort(keys, std::copy_n(&in[run * kRun], kRun, keys));
    }
#else
    LAUNCH(sort_runs, Extent{kRuns}, Extent{kRun}, in, out);
#endif
  });
}
