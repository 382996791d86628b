// flags: -arch=sm_90
// The registers that tell a block's shared memory: rounded up, and with what the system reserves.
#include <cstdio>

#define PRINT(name)                                         \
  {                                                         \
    unsigned value;                                         \
    asm volatile("mov.u32 %0, %%" #name ";" : "=r"(value)); \
    printf(" " #name " %u", value);                         \
  }

template <int bytes>
__global__ void tell(int index) {
  __shared__ volatile char array[bytes + !bytes];
  if (bytes) array[index] = 1;
  PRINT(total_smem_size);
  PRINT(aggr_smem_size);
  PRINT(dynamic_smem_size);
  printf("\n");
}

int main() {
  for (int dynamic : {0, 1, 200, 5000}) {
    tell<0><<<1, 1, dynamic>>>(0);
    tell<100><<<1, 1, dynamic>>>(0);
  }
  return cudaDeviceSynchronize();
}
