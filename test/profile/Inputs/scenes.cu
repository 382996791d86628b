// Each scene, chosen by the first argument, has counts that are easy to work out.
#include <cstdio>
#include <cstdlib>
#include <string>

#include <cuda/std/array>

__global__ void strided(float* data, int stride) {
  data[threadIdx.x * stride] = 1;  // line: strided
}

__global__ void mixed(float* data, double* wide, int* total, int trips) {
  float x = data[threadIdx.x];
  if (threadIdx.x % 4 == 0)                           // line: branch
    wide[threadIdx.x] *= wide[0] + 3;                 // line: double
  __syncthreads();                                    // line: barrier
  for (int i = 0; i < trips; ++i) x = fmaf(x, x, 1);  // line: loop
  data[threadIdx.x] = x;
  atomicAdd(total, threadIdx.x);  // line: atomic
}

__global__ void indirect(const int* index, float* data) {
  data[threadIdx.x + 512] = data[index[threadIdx.x]];  // line: gather
}

__global__ void in_library(cuda::std::array<int, 2>* rows, int which) {
  rows[threadIdx.x].fill(which);  // line: library
}

__device__ int depth(const int* next, int at) {
  return at <= 0 ? __activemask() == 0 : depth(next, next[at]) * depth(next, at - 8) + 1;
}
__global__ void recursive(int* next) { next[threadIdx.x + 512] = depth(next, threadIdx.x); }

__global__ void roomy(float* data) {
  extern __shared__ float room[];
  data[threadIdx.x] = room[threadIdx.x];
}

void streams(float* data) {
  const size_t bytes = 1 << 20;
  void* pinned;
  cudaMallocHost(&pinned, bytes);
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEvent_t copied;
  cudaEventCreate(&copied);
  cudaMemcpyAsync(data + 4096, pinned, bytes, cudaMemcpyHostToDevice, first);
  cudaEventRecord(copied, first);
  strided<<<1, 32, 0, second>>>(data, 1);
  cudaStreamWaitEvent(second, copied);
  indirect<<<1, 32, 0, second>>>((int*)data + 1024, data);
  cudaMemcpy(pinned, data, 64, cudaMemcpyDeviceToHost);
}

int main(int, char** argv) {
  std::string scene = argv[1];
  float* data;
  cudaMalloc(&data, 2 << 20);
  if (scene == "streams") streams(data);
  if (scene == "counts") {
    cudaMemset(data, 0, 1 << 16);
    mixed<<<1, 50>>>(data, (double*)data + 1024, (int*)data + 4096, 10);
    indirect<<<1, 32>>>((int*)data + 1024, data);
    in_library<<<1, 32>>>((cuda::std::array<int, 2>*)data, 0);
    recursive<<<1, 32>>>((int*)data);
    cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 70000);
    roomy<<<1, 32, 70000>>>(data);
  }
  if (scene == "strides" || scene == "abort")
    for (int stride : {1, 32}) strided<<<1, 32>>>(data, stride);
  if (scene == "many")
    for (int i = 0; i < 100000; ++i) strided<<<1, 1 + i % 256>>>(data, 1);
  if (scene == "fault") strided<<<1, 32>>>(nullptr, 1);
  if (scene == "forever")
    for (;; cudaDeviceSynchronize()) strided<<<1, 32>>>(data, 1);
  cudaError_t status = cudaDeviceSynchronize();
  if (scene == "abort") abort();
  puts(cudaGetErrorName(status));
  return status ? 9 : 0;
}
