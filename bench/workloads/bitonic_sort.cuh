// Sorts each run of 512 keys with a bitonic network in shared memory.
KERNEL sort_runs(GLOBAL const int* in, GLOBAL int* out) {
  __shared__ int keys[512];
  unsigned t = threadIdx.x, i = blockIdx.x * 512 + t;
  keys[t] = in[i];
  __syncthreads();
  for (unsigned size = 2; size <= 512; size *= 2)
    for (unsigned distance = size / 2; distance > 0; distance /= 2) {
      unsigned partner = t ^ distance;
      if (partner > t) {
        int mine = keys[t], other = keys[partner];
        if ((mine > other) == ((t & size) == 0)) {
          keys[t] = other;
          keys[partner] = mine;
        }
      }
      __syncthreads();
    }
  out[i] = keys[t];
}
