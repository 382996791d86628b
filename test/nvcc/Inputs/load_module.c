#include <cuda.h>
#include <stdio.h>

int main(int argc, char** argv) {
  CUcontext context;
  CUmodule module;
  CUfunction function;
  const char* name;
  CUresult result = argc == 2 ? cuInit(0) : CUDA_ERROR_INVALID_VALUE;
  if (!result) result = cuCtxCreate(&context, NULL, 0, 0);
  if (!result) result = cuModuleLoad(&module, argv[1]);
  if (!result) result = cuModuleGetFunction(&function, module, "greet");
  if (!result) result = cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
  if (!result) result = cuCtxSynchronize();
  cuGetErrorName(result, &name);
  puts(name);
  return result != CUDA_SUCCESS;
}
