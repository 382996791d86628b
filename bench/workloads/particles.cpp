#include "harness/harness.h"

int main() {
  constexpr int kParticles = 8000000;
  constexpr float kTime = 0.25F;
  Buffer<float> positions(random_values<float>(4 * kParticles, 100)),
      velocities(random_values<float>(4 * kParticles, 8));
  measure(positions, [&] {
#ifdef BENCH_NATIVE
#pragma omp parallel for simd
    for (int i = 0; i < 4 * kParticles; i++) positions[i] += kTime * (i % 4 == 3 ? 1 : velocities[i]);
#elif defined(BENCH_OPENCL)
    LAUNCH(advance, Extent{512}, Extent{256}, positions, velocities, kTime, kParticles);
#else
    LAUNCH(advance, Extent{512}, Extent{256}, reinterpret_cast<float4*>(&positions[0]), reinterpret_cast<float4*>(&velocities[0]), kTime, kParticles);
#endif
  });
}
