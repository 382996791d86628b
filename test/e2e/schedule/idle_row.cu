// Rows that skip a branch leave alone what the other rows of their gang write to local memory in it.
#include <cstdio>

__global__ void keep(const int* zeros, int first_row, int* out) {
  __shared__ long long grid[6][16];
  int x = threadIdx.x, y = threadIdx.y, kept[6];
  for (int i = 0; i < 6; i++) kept[i] = zeros[i];
  grid[y][x] = 1 + x + y;
  __syncthreads();
  if (y >= first_row) {
    long long was = grid[y][x];
    kept[first_row - 1] = was;
    grid[y][x] = 3 * was;
  }
  __syncthreads();
  out[y * blockDim.x + x] = kept[zeros[6]] + grid[y][x ^ 1];
}

int main() {
  int* memory;
  cudaMallocManaged(&memory, 128 * sizeof(int));
  for (int width : {4, 8, 16}) {
    cudaMemset(memory, 0, 128 * sizeof(int));
    keep<<<1, dim3(width, 6)>>>(memory, 1, memory + 8);
    cudaDeviceSynchronize();
    int wrong = 0;
    for (int y = 1; y < 6; y++)
      for (int x = 0; x < width; x++) wrong += memory[8 + y * width + x] != 1 + x + y + 3 * (1 + (x ^ 1) + y);
    printf("%d wide: %d wrong\n", width, wrong);
  }
}
