// flags: -lcurand
// A Poisson distribution that the host prepares for kernels.
#include <curand_discrete.h>

#include "Inputs/arrays.h"

constexpr int kThreads = 256, kDraws = 64;

__global__ void draw(curandDiscreteDistribution_t distribution, unsigned* out) {
  curandState_t state;
  curand_init(threadIdx.x + 1, 0, 0, &state);
  for (int i = 0; i < kDraws; ++i) out[i * kThreads + threadIdx.x] = curand_discrete(&state, distribution);
}

int main() {
  curandDiscreteDistribution_t distribution;
  SHOW(curandCreatePoissonDistribution(0, &distribution));
  MUST(curandCreatePoissonDistribution(9, &distribution));
  DeviceArray<unsigned> counts(kThreads * kDraws, 1);
  draw<<<1, kThreads>>>(distribution, counts);
  double sum = 0, squares = 0;
  for (unsigned count : counts.get()) sum += count, squares += (count - 9.0) * (count - 9.0);
  printf("mean %.0f, variance %.0f\n", sum / (kThreads * kDraws), squares / (kThreads * kDraws));
  MUST(curandDestroyDistribution(distribution));
}
