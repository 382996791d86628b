// A float that does not fit saturates in 32 or 64 bits, of which a narrower type takes the low ones. It makes no
// difference whether the compiler can see the number.
#include <cstdio>

__device__ void convert(float huge, float negative, float medium, long long* out) {
  out[0] = static_cast<int>(huge);
  out[1] = static_cast<long long>(-huge);
  out[2] = static_cast<unsigned>(negative);
  out[3] = static_cast<unsigned char>(medium);
  out[4] = static_cast<short>(medium);
}

__global__ void both_ways(float huge, float negative, float medium, long long* out) {
  convert(huge, negative, medium, out);
  convert(1e30f, huge > 0 ? -2.5f : medium, 70000.f, out + 5);
}

int main() {
  long long* out;
  cudaMallocManaged(&out, 10 * sizeof *out);
  for (int i = 0; i < 10; i++) out[i] = 1;
  both_ways<<<1, 1>>>(1e30f, -2.5f, 70000.f, out);
  cudaDeviceSynchronize();
  for (int i = 0; i < 10; i++) printf(i % 5 < 4 ? "%lld " : "%lld\n", out[i]);
}
