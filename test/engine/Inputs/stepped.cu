__device__ int twice(int value) {
  int result = 2 * value;
  return result;
}

__global__ void fill(int* out) {
  int index = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  __syncthreads();
  out[index] = twice(index);
}

int main() {
  int* out;
  cudaMalloc(&out, 3 * 40 * sizeof *out);
  fill<<<3, dim3(10, 4)>>>(out);
  return cudaDeviceSynchronize();
}
