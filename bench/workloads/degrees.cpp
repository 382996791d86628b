#include "harness/harness.h"

int main() {
  constexpr int kEnds = 16000000, kVertices = 100000;
  Buffer<int> ends(random_values<int>(kEnds, kVertices)), degrees(kVertices);
  measure(degrees, [&] {
#ifdef BENCH_NATIVE
    int* counts = degrees;
#pragma omp parallel for reduction(+ : counts[ : kVertices])
    for (int i = 0; i < kEnds; i++) counts[ends[i]]++;
#else
    LAUNCH(count_degrees, Extent{blocks_for(kEnds, 256)}, Extent{256}, ends, degrees, kEnds);
#endif
  });
}
