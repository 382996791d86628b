// The host pass does not instantiate device code, so its templates may rely on what only the device pass declares.
#include <cuda_fp16.h>

#include <cstdio>

__device__ int width(float*) { return 4; }
#ifdef __CUDA_ARCH__
__device__ int width(short*) { return 2; }
#endif

__host__ __device__ float twice(float x) { return 2 * x; }
__host__ __device__ double twice(double x) { return 2 * x; }
__device__ __half twice(__half x) { return x + x; }

template <class T>
__host__ __device__ T four_times(T x) {
  return twice(twice(x));
}

template <class T>
__device__ int bits(T* pointer) {
  return 8 * width(pointer);
}

template <class T>
__global__ void show(T* pointer) {
  auto measure = [&] { return width(pointer); };
  printf("%d %g\n", measure(), __half2float(four_times(__half(1.5f))));
}

__global__ void show_bits() { printf("%d\n", bits((short*)nullptr)); }

int main() {
  show<<<1, 1>>>((short*)nullptr);
  show<<<1, 1>>>((float*)nullptr);
  show_bits<<<1, 1>>>();
  cudaDeviceSynchronize();
  printf("%g\n", four_times(2.0f));
}
