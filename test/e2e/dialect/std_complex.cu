// flags: -std=c++20 --expt-relaxed-constexpr
// In C++20 the operators of std::complex are constexpr, so kernels may use them.
#include <complex>

__global__ void divide(std::complex<float> a, std::complex<float> b) {
  std::complex<float> result = a * a / b;
  printf("%g %g\n", result.real(), result.imag());
}

int main() {
  divide<<<1, 1>>>({2, 4}, {1, 2});
  return cudaDeviceSynchronize();
}
