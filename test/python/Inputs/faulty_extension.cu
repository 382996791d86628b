#include <ATen/core/Tensor.h>
#include <torch/library.h>

__global__ void twice(const float* values, float* out, int count) {
  if (threadIdx.x <= count) out[threadIdx.x] = 2 * values[threadIdx.x % count];
}

__global__ void shift(float* values, int count) {
  if (threadIdx.x + 1 < count) values[threadIdx.x] = values[threadIdx.x + 1];
}

void run(const at::Tensor& values, const at::Tensor& out) {
  twice<<<1, 64>>>(values.data_ptr<float>(), out.data_ptr<float>(), values.numel());
  shift<<<1, 64>>>(out.data_ptr<float>(), out.numel());
}

TORCH_LIBRARY(faulty, library) { library.def("run", run); }
