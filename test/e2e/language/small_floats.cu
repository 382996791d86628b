// The 6- and 4-bit floats round to nearest even or to zero, saturate, and pack their first value lowest.
#include <cuda_fp4.h>

__host__ __device__ void show(float one) {
  for (float x : {0.25f, 0.75f, 2.5f, -5.0f, 100.0f, NAN}) printf("%g ", float(__nv_fp4_e2m1(x * one)));
  printf("| %g %g %g | ", float(__nv_fp6_e2m3(100 * one)), float(__nv_fp6_e3m2(100 * one)),
         float(__nv_fp6_e3m2(0.07f * one)));
  __nv_fp4x4_e2m1 four(make_float4(0.5f, one, -1.5f, 6));
  printf("%x %g %x %x\n", four.__x, float4(four).z, __nv_fp6x2_e2m3(make_float2(one, -2)).__x,
         __nv_cvt_float_to_fp4(5.9f * one, __NV_E2M1, cudaRoundZero));
}

__global__ void on_device(float one) { show(one); }

int main() {
  show(1);
  on_device<<<1, 1>>>(1);
  return cudaDeviceSynchronize();
}
