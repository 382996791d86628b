// flags: -arch=sm_90 -lcuda
// Random tensor copies of each family leave the same bytes as on a GPU, and count as many on their barrier.
#include "Inputs/random_copies.h"

int main() {
  constexpr unsigned kCopies = 40;
  Bench bench;
  for (const Family& family : families()) {
    prepare(bench, family);
    uint64_t digest = 0;
    for (unsigned seed = 0; seed < kCopies; ++seed) {
      RandomCopy random(family, seed);
      if (cudaError_t error = bench.run(random.layout, random.copy))
        printf("seed %u: %s\n", seed, cudaGetErrorName(error));
      for (uint16_t word : bench.result) digest = digest * 1000003 + word;
    }
    printf("%s: %08x\n", family.name.c_str(), unsigned(digest >> 32));
  }
}
