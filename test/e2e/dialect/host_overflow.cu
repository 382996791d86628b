// flags: -O3
// Host code whose `int` arithmetic overflows agrees with the kernel that it checks, as it does under g++.
__global__ void square(int* values) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = i * i;
}

__attribute__((noinline)) int first_difference(const int* values, int count) {
  for (int i = 0; i < count; i++) {
    if (values[i] != i * i) return i;
  }
  return -1;
}

int main() {
  int* values = nullptr;
  cudaMallocManaged(&values, 100000 * sizeof(int));
  square<<<1000, 100>>>(values);
  cudaDeviceSynchronize();
  printf("first difference: %d\n", first_difference(values, 100000));
}
