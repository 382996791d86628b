// __int128 division and conversions, for which PTX has no instructions, agree with the host's.
#include <random>

using Wide = __int128;
using UnsignedWide = unsigned __int128;

struct Case {
  Wide a, b;
  Wide integers[8];
  double reals[4];
};

__host__ __device__ void compute(Case& c) {
  UnsignedWide ua = c.a, ub = c.b;
  c.reals[0] = double(c.a), c.reals[1] = double(ua), c.reals[2] = float(c.a), c.reals[3] = float(ua >> 1);
  c.integers[0] = c.a / c.b, c.integers[1] = c.a % c.b, c.integers[2] = ua / ub, c.integers[3] = ua % ub;
  c.integers[4] = Wide(c.reals[0] / 3), c.integers[5] = UnsignedWide(c.reals[1] * 0.75);
  c.integers[6] = Wide(float(c.reals[2] / 4)), c.integers[7] = UnsignedWide(float(c.reals[3]));
}

__global__ void compute_all(Case* cases) { compute(cases[blockIdx.x * blockDim.x + threadIdx.x]); }

int main() {
  constexpr int kCases = 4096;
  std::mt19937_64 random(1);
  // Of every length, and often with few bits set, so that conversions meet ties.
  auto draw = [&] {
    UnsignedWide bits = ~UnsignedWide(0);
    for (int masks = 1 + random() % 5; masks; masks--) bits &= UnsignedWide(random()) << 64 | random();
    return Wide(bits) >> random() % 128;
  };
  Case* cases;
  cudaMallocManaged(&cases, kCases * sizeof(Case));
  for (int i = 0; i < kCases; i++) cases[i] = {draw(), (draw() & ~Wide(1)) | 2};
  compute_all<<<kCases / 64, 64>>>(cases);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < kCases; i++) {
    Case expected = {cases[i].a, cases[i].b};
    compute(expected);
    wrong += memcmp(&expected, &cases[i], sizeof expected) != 0;
  }
  printf("%d of %d differ\n", wrong, kCases);
}
