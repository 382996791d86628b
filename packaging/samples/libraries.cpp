#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cufft.h>
#include <curand.h>

#include <cstdio>

int main() {
  float *values, sum;
  cublasHandle_t blas;
  cufftHandle plan;
  curandGenerator_t generator;
  if (cudaMallocManaged(&values, 64) || cublasCreate(&blas) || cufftPlan1d(&plan, 8, CUFFT_R2C, 1) ||
      curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT) ||
      curandGenerateNormal(generator, values, 8, 1, 0) || cublasSasum(blas, 8, values, 1, &sum) ||
      cufftExecR2C(plan, values, reinterpret_cast<cufftComplex*>(values)) || cudaDeviceSynchronize())
    return 1;
  // The library throws and catches this refusal with its own C++ runtime.
  if (cublasSasum(nullptr, 8, values, 1, &sum) != CUBLAS_STATUS_NOT_INITIALIZED) return 2;
  std::printf("sum %g, first term %g\n", sum, values[0]);
}
