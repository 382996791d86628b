// Exclusive prefix sums of each run of 512 numbers, up a tree in shared memory and down again.
KERNEL tree_scan(GLOBAL const int* in, GLOBAL int* out) {
  __shared__ int tree[512];
  int t = threadIdx.x, first = blockIdx.x * 512;
  tree[t] = in[first + t];
  tree[t + 256] = in[first + t + 256];
  for (int span = 1; span < 512; span *= 2) {
    __syncthreads();
    if (t < 256 / span) tree[span * (2 * t + 2) - 1] += tree[span * (2 * t + 1) - 1];
  }
  if (t == 0) tree[511] = 0;
  for (int span = 256; span > 0; span /= 2) {
    __syncthreads();
    if (t < 256 / span) {
      int left = span * (2 * t + 1) - 1, right = left + span, before = tree[right];
      tree[right] = before + tree[left];
      tree[left] = before;
    }
  }
  __syncthreads();
  out[first + t] = tree[t];
  out[first + t + 256] = tree[t + 256];
}
