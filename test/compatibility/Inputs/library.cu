// A shared library that makes a number in device memory, and adds to one that it is given.
static __global__ void add_to(int* number, int amount) { *number += amount; }

extern "C" int* make_number(int value) {
  int* number = nullptr;
  cudaMalloc(&number, sizeof value);
  cudaMemcpy(number, &value, sizeof value, cudaMemcpyHostToDevice);
  return number;
}

/// The sum, or an error's code negated.
extern "C" int add_and_read(int* number, int amount) {
  add_to<<<1, 1>>>(number, amount);
  int sum = 0;
  cudaError_t error = cudaDeviceSynchronize();
  if (error == cudaSuccess) error = cudaMemcpy(&sum, number, sizeof sum, cudaMemcpyDeviceToHost);
  return error == cudaSuccess ? sum : -error;
}
