// One kernel for each thing that compiled code and the runtime must agree on.
#include <cooperative_groups.h>

#include <cassert>
#include <cstdio>

__constant__ int factor;
__device__ int table[4] = {1, 2, 3, 4};
__managed__ int result;
__managed__ int flag;

__global__ void sum_in_shared_memory(const int* values, int count) {
  extern __shared__ int partial[];
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  int value = index < count ? values[index] * factor + table[index % 4] : 0;
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&result, partial[0] + partial[1]);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// Recursion takes the coroutine scheduler.
__global__ void recurse() {
  __shared__ int last;
  int value = fibonacci(threadIdx.x % 12);
  value += __shfl_xor_sync(~0U, value, 1);
  if (threadIdx.x == 11) last = value;
  int odd = __syncthreads_count(threadIdx.x % 2);
  if (threadIdx.x == 63) result = last * 100 + odd;
}

__global__ void use_heap_and_printf(int count) {
  int* numbers = static_cast<int*>(malloc(count * sizeof(int)));
  for (int i = 0; i < count; ++i) numbers[i] = i * i;
  printf("heap: %d %.1f %s\n", numbers[count / 2], 2.5, "text");
  free(numbers);
}

__global__ void sample(cudaTextureObject_t filtered, cudaTextureObject_t linear) {
  result = int(tex2D<float>(filtered, 1.0F, 0.5F)) * 100 + tex1Dfetch<int>(linear, 7);
}

__global__ void wait_for_last_block() {
  if (blockIdx.x == 1) atomicExch(&flag, 5);
  while (atomicAdd(&flag, 0) == 0) {
  }
  cooperative_groups::this_grid().sync();
  atomicAdd(&result, flag);
}

__global__ void store(int* address) { *address = 1; }
__global__ void require_positive(int value) { assert(value > 0); }

static void report(const char* what) {
  cudaError_t error = cudaDeviceSynchronize();
  if (error == cudaSuccess) error = cudaGetLastError();
  if (error == cudaSuccess) {
    printf("%s: %d\n", what, result);
    result = 0;
  } else {
    printf("%s: %s\n", what, cudaGetErrorName(error));
  }
}

static void sample_textures(int* values) {
  float texels[2] = {2, 6};
  cudaResourceDesc array = {cudaResourceTypeArray}, memory = {cudaResourceTypeLinear};
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&array.res.array.array, &format, 2, 1);
  cudaMemcpy2DToArray(array.res.array.array, 0, 0, texels, 8, 8, 1, cudaMemcpyHostToDevice);
  memory.res.linear = {values, cudaCreateChannelDesc<int>(), 100 * sizeof(int)};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t filtered = 0, linear = 0;
  cudaCreateTextureObject(&linear, &memory, &sampling, nullptr);
  sampling.filterMode = cudaFilterModeLinear;
  cudaCreateTextureObject(&filtered, &array, &sampling, nullptr);
  sample<<<1, 1>>>(filtered, linear);
}

int main(int argc, char**) {
  int host[100], three = 3, *values = nullptr;
  for (int i = 0; i < 100; ++i) host[i] = i;
  if (argc > 1) {
    require_positive<<<1, 1>>>(0);
    report("assertion");
    return 0;
  }
  cudaMalloc(&values, sizeof host);
  cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(factor, &three, sizeof three);
  sum_in_shared_memory<<<2, 64, 2 * sizeof(int)>>>(values, 100);
  report("sum");
  recurse<<<1, 64>>>();
  report("recursion");
  use_heap_and_printf<<<1, 1>>>(10);
  cudaDeviceSynchronize();
  sample_textures(values);
  report("textures");
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(wait_for_last_block), 2, 1, nullptr);
  report("grid");
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  printf("device: %d.%d, %d\n", properties.major, properties.minor, properties.maxThreadsPerBlock);
  store<<<1, 1>>>(host);
  report("host pointer");
}
