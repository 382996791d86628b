// Local arrays of bytes are aligned well enough to be read as wider types, whatever lies before them.
#include <cstdio>

__global__ void digest(int n, unsigned long long* out) {
  unsigned char odd[5], words[12], longs[32];
  for (int i = 0; i < n; i++) odd[i % 5] = i + threadIdx.x;
  for (int i = 0; i < n; i++) words[i % 12] = odd[i % 5];
  for (int i = 0; i < n; i++) longs[i] = words[i % 12] + i;
  out[threadIdx.x] = reinterpret_cast<unsigned*>(words)[n / 16] ^ reinterpret_cast<unsigned long long*>(longs)[n / 10];
}

int main() {
  unsigned long long* out;
  cudaMallocManaged(&out, 8 * sizeof *out);
  digest<<<1, 8>>>(32, out);
  cudaError_t status = cudaDeviceSynchronize();
  printf("%s %llx %llx\n", cudaGetErrorName(status), out[0], out[7]);
}
