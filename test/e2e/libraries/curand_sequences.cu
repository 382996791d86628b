// flags: -lcurand
// Sobol's sequence, the Mersenne twisters, and generators whose seed or offset is set again.
#include <curand_kernel.h>
#include <curand_mtgp32_host.h>

#include "Inputs/arrays.h"

curandGenerator_t g;

unsigned next(size_t count) {
  std::vector<unsigned> words(count);
  MUST(curandGenerate(g, words.data(), count));
  return words.back();
}

void set_again(curandRngType_t type) {
  MUST(curandCreateGeneratorHost(&g, type));
  float normals[6];
  MUST(curandGenerateNormal(g, normals, 6, 0, 1));
  MUST(curandSetGeneratorOffset(g, 3));
  printf("%d: %08x", type, next(9));
  MUST(curandSetPseudoRandomGeneratorSeed(g, 0));
  printf(" %08x", next(2));
  MUST(curandSetPseudoRandomGeneratorSeed(g, 8));
  printf(" %08x", next(21));
  MUST(curandGenerateSeeds(g));
  printf(" %08x", next(1));
  printf(" %d\n", curandSetGeneratorOrdering(g, CURAND_ORDERING_PSEUDO_SEEDED));
}

__global__ void from_a_state(unsigned* vectors, float* out) {
  curandStateSobol32_t state;
  curand_init(vectors, 5, &state);
  out[0] = curand_uniform(&state), out[1] = curand_normal(&state);
  skipahead(100U, &state);
  out[2] = curand_uniform(&state);
}

__global__ void together(curandStateMtgp32_t* states, unsigned* out) {
  for (int i = 0; i < 5; ++i) out[blockIdx.x * blockDim.x + threadIdx.x] = curand(states + blockIdx.x);
}

void mtgp() {
  DeviceArray<unsigned> words(60000, 0);
  MUST(curandCreateGenerator(&g, CURAND_RNG_PSEUDO_MTGP32));
  MUST(curandSetPseudoRandomGeneratorSeed(g, 7ULL << 32 | 9));
  MUST(curandGenerate(g, words, 300));
  MUST(curandGenerate(g, words, 60000));
  printf("MTGP32: %08x\n", words.checksum());
  DeviceArray<mtgp32_kernel_params_t> tables(std::vector<mtgp32_kernel_params_t>(1));
  DeviceArray<curandStateMtgp32_t> states(std::vector<curandStateMtgp32_t>(3));
  DeviceArray<unsigned> drawn(600, 0);
  MUST(curandMakeMTGP32Constants(mtgp32dc_params_fast_11213, tables));
  MUST(curandMakeMTGP32KernelState(states, mtgp32dc_params_fast_11213, tables, 3, 1234));
  together<<<3, 200>>>(states, drawn);
  printf("in blocks: %08x\n", drawn.checksum());
}

void sobol() {
  DeviceArray<unsigned> words(40000, 0);
  MUST(curandCreateGenerator(&g, CURAND_RNG_QUASI_SOBOL32));
  MUST(curandSetQuasiRandomGeneratorDimensions(g, 20000));
  MUST(curandSetGeneratorOffset(g, 123456789));
  SHOW(curandGenerate(g, words, 30000));
  MUST(curandGenerate(g, words, 40000));
  printf("every dimension: %08x\n", words.checksum());

  unsigned long long wide[4];
  double normals[2];
  MUST(curandCreateGeneratorHost(&g, CURAND_RNG_QUASI_SOBOL64));
  MUST(curandSetQuasiRandomGeneratorDimensions(g, 2));
  MUST(curandSetGeneratorOffset(g, 1ULL << 40));
  MUST(curandGenerateLongLong(g, wide, 4));
  MUST(curandGenerateNormalDouble(g, normals, 2, 1, 2));
  printf("64 bits: %016llx %016llx %.5f %.5f\n", wide[1], wide[3], normals[0], normals[1]);

  // However it is scrambled, each of 256 points has its own part of the range.
  unsigned points[512], parts[256] = {};
  MUST(curandCreateGeneratorHost(&g, CURAND_RNG_QUASI_SCRAMBLED_SOBOL32));
  MUST(curandSetQuasiRandomGeneratorDimensions(g, 2));
  MUST(curandGenerate(g, points, 512));
  int covered = 0;
  for (int i = 256; i < 512; ++i) covered += !parts[points[i] >> 24]++;
  printf("scrambled: %d %d\n", covered, points[256] != 0);

  curandDirectionVectors32_t* vectors;
  MUST(curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  DeviceArray<unsigned> seventh(std::vector<unsigned>(vectors[7], vectors[7] + 32));
  DeviceArray<float> out(3, 0);
  from_a_state<<<1, 1>>>(seventh, out);
  printf("in a kernel: %.4f %.4f %.4f\n", out.get()[0], out.get()[1], out.get()[2]);
}

int main() {
  for (auto type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10}) set_again(type);
  MUST(curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_MT19937));
  printf("MT19937 starts with %u\n", next(1));
  constexpr int COUNT = 200001;
  DeviceArray<float> normals(COUNT, 0);
  MUST(curandCreateGenerator(&g, CURAND_RNG_PSEUDO_MT19937));
  MUST(curandGenerateNormal(g, normals, COUNT, 5, 2));
  double sum = 0, squares = 0;
  for (float x : normals.get()) sum += x, squares += (x - 5) * (x - 5);
  printf("its moments: %.1f %.1f\n", sum / COUNT, sqrt(squares / COUNT));
  sobol();
  mtgp();
}
