// A matrix product in 64x64 tiles, of which each of 256 threads keeps 4x4 results in registers.
KERNEL gemm(GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c, int n) {
  __shared__ float tile_a[64][16], tile_b[16][64];
  int t = threadIdx.x, tx = t % 16, ty = t / 16, top = blockIdx.y * 64, left = blockIdx.x * 64;
  float sums[4][4] = {{0}};
  for (int start = 0; start < n; start += 16) {
    for (int part = 0; part < 4; part++) {
      tile_a[ty + 16 * part][tx] = a[(top + ty + 16 * part) * n + start + tx];
      tile_b[t / 64 + 4 * part][t % 64] = b[(start + t / 64 + 4 * part) * n + left + t % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] += tile_a[ty * 4 + i][k] * tile_b[k][tx * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(top + ty * 4 + i) * n + left + tx * 4 + j] = sums[i][j];
}
