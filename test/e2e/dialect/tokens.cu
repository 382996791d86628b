// Spellings that nvcc takes and clang does not.
// clang-format off
#define LAUNCH(kernel) kernel < < <1, 1> > >

template <class T> struct Box;
template <class T> int operator<<(Box<T>, int) { return 1; }
template <class T> struct Box {
  friend int operator<< <T>(Box, int);
};
template int operator<<<char>(Box<char>, int);

const float kRatio = 1.5f;
const int kSlots = kRatio * 4;

__global__ void shape() {
  if (blockIdx.x + blockIdx.y + threadIdx.x + threadIdx.y == 0) {
    printf("shape %u %u %u %u\n", gridDim.x, gridDim.y, blockDim.x, blockDim.y);
  }
}

template <int kCount> __global__ void loops(register int n) {
  int sum = 0;
#pragma unroll (kCount - 3)
  for (int i = 0; i < n; i++) sum += i;
#pragma unroll
#pragma unroll 2
  for (int i = 0; i < n; i++) sum += 100;
#pragma unroll
  if (n) sum += 1000;
  printf("loops %d\n", sum);
}

__device__ unsigned lane_plus(__device__ const unsigned* amount) {
  unsigned result;
  asm("{ .reg .u32 %t1; mov.u32 %t1, %laneid; mad.lo.u32 %0, %t1, %2, %1; }" : "=r"(result) : "r"(*amount) "r"(1));
  return result;
}

template <class T> __global__ void lenient(T* pointer, int choice) {
  unsigned amount = 40;
  if (lane_plus(&amount) != 43) return;
  __shared__ int slots[kSlots];
  switch (choice) {
    case 1:
      const int doubled = 2 * choice;
      slots[0] = doubled;
      break;
    default: slots[0] = 0;
  }
  printf("lenient %d %d %u %d %d\n", slots[0], (int)sizeof slots, (unsigned)pointer, reinterpret_cast<int>(pointer + 1), pointer > 0);
}

main(int argc, char**) {
  int wide = argc + 1, zeros[wide][wide] = {0};
  dim3 narrowed{wide, wide};
  shape<<<{3, 4}, narrowed>>>();
  shape << <wide, {5, 6} >> > ();
  LAUNCH(loops<2>)(4 + zeros[1][1]);
  lenient<<<1, 4>>>((short*)0x500000010, 1);
  return cudaDeviceSynchronize();
}
