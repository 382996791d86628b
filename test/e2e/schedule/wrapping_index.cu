// A sum that is cast to a narrower type wraps before it indexes a table, here one whose entries are their own index.
#include <cstdio>

__global__ void look_up(const int* zero, const signed char* small, const int* large, int* out) {
  out[0] = zero[static_cast<signed char>(small[0] + 100)];
  out[1] = zero[static_cast<short>(large[0] + 30000)];
  out[2] = zero[static_cast<unsigned char>(small[0] + 200)];
  out[3] = zero[static_cast<int>(static_cast<unsigned>(large[1]) + 0x7fffffffu)];
  out[4] = zero[static_cast<signed char>(large[0] * 3 + 1) + large[0]];
}

int main() {
  int *table, *numbers;
  signed char* small;
  cudaMallocManaged(&table, (1 << 17) * sizeof(int));
  cudaMallocManaged(&numbers, 8 * sizeof(int));
  cudaMallocManaged(&small, 1);
  for (int i = 0; i < 1 << 17; i++) table[i] = i - (1 << 16);
  *small = 60;
  numbers[0] = 3029;
  numbers[1] = 0x7ffffff0;
  look_up<<<1, 1>>>(table + (1 << 16), small, numbers, numbers + 2);
  cudaDeviceSynchronize();
  printf("%d %d %d %d %d\n", numbers[2], numbers[3], numbers[4], numbers[5], numbers[6]);
}
