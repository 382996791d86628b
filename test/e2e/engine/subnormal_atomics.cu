// Adding floats atomically flushes subnormal operands and results in global memory, and not in shared memory.
#include <cstdio>

// The pointers are generic, and all threads but the first add zero of the operand's sign.
__global__ void add(float* out, float old, float operand) {
  __shared__ float cell;
  float* volatile places[] = {out + 1, &cell};
  if (threadIdx.x != 0) operand = copysignf(0, operand);
  if (threadIdx.x == 0) out[0] = out[1] = out[4] = cell = old;
  __syncthreads();
  if (threadIdx.x == 0) out[3] = atomicAdd(out, operand);
  atomicAdd(out + 4, operand);
  for (float* place : places) atomicAdd(place, operand);
  __syncthreads();
  if (threadIdx.x == 0) out[2] = cell;
}

int main() {
  float* out;
  cudaMallocManaged(&out, 5 * sizeof(float));
  const unsigned cases[][2] = {
      {5, 3}, {0x00800000, 5}, {0x007fffff, 0x00800000}, {0x00800005, 0x80800000}, {0x80000005, 0x80000003}};
  for (const auto& bits : cases) {
    add<<<1, 32>>>(out, __builtin_bit_cast(float, bits[0]), __builtin_bit_cast(float, bits[1]));
    cudaDeviceSynchronize();
    auto* words = reinterpret_cast<unsigned*>(out);
    printf("%x + %x: global %x, by a warp %x, generic %x, shared %x, old %x\n", bits[0], bits[1], words[0], words[4],
           words[1], words[2], words[3]);
  }
}
