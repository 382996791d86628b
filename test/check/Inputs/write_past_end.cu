__global__ void fill(float* out, float value) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = value;
}

int main() {
  const int n = 1000;
  float* out = nullptr;
  cudaMalloc(&out, n * sizeof(float));
  for (int pass = 0; pass < 2; pass++) fill<<<4, 256>>>(out, 1);
  cudaFree(out);
}
