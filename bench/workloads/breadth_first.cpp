#include "harness/harness.h"

int main() {
  constexpr int kVertices = 1000000, kLevels = 12;
  std::vector<int> offsets = {0};
  for (int degree : random_values<int>(kVertices, 12)) offsets.push_back(offsets.back() + 2 + degree);
  Buffer<int> starts(offsets), edges(random_values<int>(offsets.back(), kVertices)), levels(kVertices);
  measure(levels, [&] {
#ifdef BENCH_NATIVE
    std::fill_n(&levels[0], kVertices, -1);
    levels[0] = 0;
    for (int level = 0; level < kLevels; level++) {
#pragma omp parallel for
      for (int v = 0; v < kVertices; v++) {
        if (levels[v] != level) continue;
        for (int e = starts[v]; e < starts[v + 1]; e++)
          if (levels[edges[e]] < 0) levels[edges[e]] = level + 1;
      }
    }
#else
    const Extent grid{blocks_for(kVertices, 256)}, block{256};
    LAUNCH(start, grid, block, levels, kVertices);
    for (int level = 0; level < kLevels; level++) LAUNCH(expand, grid, block, starts, edges, levels, level, kVertices);
#endif
  });
}
