// A write past the end, a race and a read of unset memory. The tests name their lines.
__global__ void fill(int* out) { out[threadIdx.x] = 1; }

__global__ void reverse(int* out) {
  __shared__ int staged[64];
  staged[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = staged[63 - threadIdx.x];
}

__global__ void follow(const int* index, int* out) {
  if (*index > 0) *out = 1;
}

int main() {
  int *small = nullptr, *large = nullptr, *unset = nullptr;
  cudaMalloc(&small, 4 * sizeof(int));
  cudaMalloc(&large, 64 * sizeof(int));
  cudaMalloc(&unset, sizeof(int));
  reverse<<<1, 64>>>(large);
  follow<<<1, 1>>>(unset, large);
  fill<<<1, 5>>>(small);
  cudaFree(small);
  cudaFree(large);
  cudaFree(unset);
}
