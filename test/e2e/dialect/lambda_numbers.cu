// flags: --extended-lambda
// Ordinary lambdas that only one pass sees do not change which lambda a launch runs.
template <class F>
__global__ void run(F f) {
  f();
}

template <int kTag>
void launch_three() {
#ifdef __CUDA_ARCH__
  [] {}();
#else
  [] { [] {}(); }();
  [] {}();
#endif
  run<<<1, 1>>>([] __device__ { printf("%d first\n", kTag); });
  [] {
#ifndef __CUDA_ARCH__
    [] {}();
#endif
    run<<<1, 1>>>([] __host__ __device__ { printf("%d nested\n", kTag); });
  }();
  run<<<1, 1>>>([] __device__ { printf("%d last\n", kTag); });
}

int main() {
#ifndef __CUDA_ARCH__
  [] {}();
#endif
  run<<<1, 1>>>([] __device__ { printf("main\n"); });
  launch_three<1>();
  launch_three<2>();
  return cudaDeviceSynchronize();
}
