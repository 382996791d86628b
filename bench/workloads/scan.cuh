// Inclusive prefix sums of each run of 256 numbers, by doubling distances in shared memory.
KERNEL scan(GLOBAL const int* in, GLOBAL int* out) {
  __shared__ int sums[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  sums[t] = in[i];
  __syncthreads();
  for (int distance = 1; distance < 256; distance *= 2) {
    int below = t >= distance ? sums[t - distance] : 0;
    __syncthreads();
    sums[t] += below;
    __syncthreads();
  }
  out[i] = sums[t];
}
