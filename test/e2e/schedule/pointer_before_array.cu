// A pointer that walks backwards stops one before its array, in shared memory and among a kernel's parameters.
#include <cstdio>

struct Digits {
  int of[8];
};

__global__ void backwards(Digits digits, int count, int* out) {
  __shared__ int doubled[8];
  int* end = doubled;
  for (const int* digit = digits.of + count - 1; digit >= digits.of; digit--) *end++ = 2 * *digit;
  int number = 0;
  while (--end >= doubled) number = 10 * number + *end;
  *out = number;
}

int main() {
  int* out;
  cudaMallocManaged(&out, sizeof *out);
  backwards<<<1, 1>>>({{1, 2, 3, 4}}, 4, out);
  cudaError_t status = cudaDeviceSynchronize();
  printf("%s %d\n", cudaGetErrorName(status), *out);
}
