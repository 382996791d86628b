#include "harness/harness.h"

int main() {
  constexpr int kParticles = 1 << 15, kEach = 200;
  Buffer<float> particles(random_values<float>(4 * kParticles, 16)), energies(kParticles);
  Buffer<int> neighbours(random_values<int>(kParticles * kEach, kParticles));
  measure(energies, [&] {
#ifdef BENCH_NATIVE
    constexpr int kChunk = 1024;
#pragma omp parallel for
    for (int first = 0; first < kParticles; first += kChunk) {
      std::fill_n(&energies[first], kChunk, 0);
      for (int k = 0; k < kEach; k++)
        for (int i = first; i < first + kChunk; i++) {
          const float *me = &particles[4 * i], *other = &particles[4 * neighbours[k * kParticles + i]];
          float x = other[0] - me[0], y = other[1] - me[1], z = other[2] - me[2];
          energies[i] += other[3] * (x * x + y * y + z * z);
        }
    }
#elif defined(BENCH_OPENCL)
    LAUNCH(springs, Extent{kParticles / 128}, Extent{128}, particles, neighbours, energies, kParticles, kEach);
#else
    auto* records = reinterpret_cast<float4*>(&particles[0]);
    LAUNCH(springs, Extent{kParticles / 128}, Extent{128}, records, neighbours, energies, kParticles, kEach);
#endif
  });
}
