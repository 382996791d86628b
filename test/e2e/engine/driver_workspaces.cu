// What the driver provides for the cooperative groups of nvcc's PTX: a counter for the barrier of a cooperative grid,
// and shared memory apart from the kernel's own.
#include <cstdio>

__global__ void meet(unsigned* out) {
  __shared__ volatile unsigned own;
  extern __shared__ volatile unsigned dynamic[];
  unsigned high, low, reserved;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  asm("mov.u32 %0, %%reserved_smem_offset_1;" : "=r"(reserved));
  auto* workspace = reinterpret_cast<unsigned*>(size_t{high} << 32 | low);
  if (!workspace) return;
  own = dynamic[0] = 1;
  auto* scratch = static_cast<volatile unsigned*>(__cvta_shared_to_generic(reserved));
  for (int i = 0; i < 64; ++i) scratch[i] = 7;
  atomicAdd(workspace + 1, 1);
  while (atomicAdd(workspace + 1, 0) < gridDim.x) continue;
  out[blockIdx.x] = own + dynamic[0] + scratch[63];
}

int main() {
  unsigned* out;
  cudaMallocManaged(&out, 2 * sizeof(unsigned));
  out[0] = out[1] = 0;
  meet<<<2, 1, 4>>>(out);
  cudaDeviceSynchronize();
  printf("plain: %u %u\n", out[0], out[1]);
  void* arguments[] = {&out};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(meet), 2, 1, arguments, 4);
  cudaDeviceSynchronize();
  printf("cooperative: %u %u\n", out[0], out[1]);
}
