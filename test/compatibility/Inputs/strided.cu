// Each lane of one warp writes to a sector of its own.
__global__ void scatter(int* out) { out[threadIdx.x * 8] = 1; }

int main() {
  int* out = nullptr;
  cudaMalloc(&out, 256 * sizeof(int));
  scatter<<<1, 32>>>(out);
  return cudaFree(out);
}
