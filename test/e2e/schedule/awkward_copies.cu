// Code that the kernel compiler must copy or follow with care: a way out of a loop that leads back into it, a pointer
// that is chosen among local arrays in a loop, and a parameter that is read together with its padding.
#include <cstdio>

__global__ void skip_or_meet(const int* trips, int* out, int inner) {
  __shared__ int box[64];
  int t = threadIdx.x, sum = t;
  for (int trip = 0; trip <= trips[t / 32]; trip++) {
    for (int i = 0; i < inner; i++) {
      sum += 100;
      if (i != blockIdx.x) continue;
      box[t] = sum;
      __syncwarp(255u << (t & 24));
      sum = box[t ^ 1];
      __syncwarp(255u << (t & 24));
    }
  }
  out[t] = sum;
}

__global__ void last_multiple_of_three(int* out, int count) {
  short cells[8], other[2] = {-1, -1}, *found = other;
  for (int i = 0; i < count; i++) cells[i] = i + threadIdx.x;
  for (int i = threadIdx.x % 2; i < count; i++)
    if (cells[i] % 3 == 0) found = cells + i;
  int sum = *found;
  for (short* p = cells + count; p-- > cells;) sum += *p;
  out[threadIdx.x] = sum;
}

union Twelve {
  short half;
  char bytes[12];
  float words[3];
};
static __device__ __noinline__ Twelve pass_on(Twelve value) { return value; }
__global__ void pass_twelve_bytes(int* out, Twelve value) { *out = pass_on(value).bytes[11]; }

int main() {
  int* m;
  cudaMallocManaged(&m, 66 * sizeof(int));
  m[64] = 0, m[65] = 2;
  skip_or_meet<<<1, 64>>>(m + 64, m, 2);
  cudaDeviceSynchronize();
  printf("%d %d\n", m[0], m[32]);
  last_multiple_of_three<<<1, 2>>>(m, 5);
  cudaDeviceSynchronize();
  printf("%d %d\n", m[0], m[1]);
  Twelve value = {};
  value.bytes[11] = 42;
  pass_twelve_bytes<<<1, 1>>>(m, value);
  cudaDeviceSynchronize();
  printf("%d\n", m[0]);
}
