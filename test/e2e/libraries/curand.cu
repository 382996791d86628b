// flags: -lcurand
// cuRAND's host API gives the sequences of NVIDIA's library, across calls and offsets, on the device and on the host.
#include <curand.h>

#include "Inputs/arrays.h"

constexpr int kCount = 300000;

int main() {
  DeviceArray<unsigned> bits(kCount, 1);
  DeviceArray<float> floats(1000, 1);
  DeviceArray<double> doubles(1000, 1);
  for (curandRngType_t type : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
    auto start = [&](auto create, unsigned long long offset) {
      curandGenerator_t generator;
      MUST(create(&generator, type));
      MUST(curandSetPseudoRandomGeneratorSeed(generator, 0x123456789));
      MUST(curandSetGeneratorOffset(generator, offset));
      return generator;
    };
    printf("generator %d\n", type);
    for (unsigned long long offset : {0, 100003}) {
      curandGenerator_t generator = start(curandCreateGenerator, offset);
      MUST(curandGenerate(generator, bits, 1001));
      MUST(curandGenerate(generator, bits + 1001, kCount - 1001));
      printf("  from %llu: %08x\n", offset, bits.checksum());
      MUST(curandDestroyGenerator(generator));
    }
    std::vector<unsigned> on_host(5000), on_device = bits.get();
    MUST(curandGenerate(start(curandCreateGeneratorHost, 100003), on_host.data(), on_host.size()));
    printf("  the host agrees: %d\n", std::equal(on_host.begin(), on_host.end(), on_device.begin()));
    MUST(curandGenerateUniform(start(curandCreateGenerator, 0), floats, 1000));
    MUST(curandGenerateUniformDouble(start(curandCreateGenerator, 0), doubles, 1000));
    printf("  uniform: %a %a\n", floats.get()[999], doubles.get()[999]);
    MUST(curandGenerateNormal(start(curandCreateGenerator, 0), floats, 1000, 1, 2));
    MUST(curandGenerateLogNormalDouble(start(curandCreateGenerator, 0), doubles, 1000, 0, 1));
    printf("  normal: %.3f, log-normal: %.6f\n", floats.get()[999], doubles.get()[999]);
  }
}
