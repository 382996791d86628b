#include <initializer_list>

#define KERNEL(name) extern "C" __global__ void name(const int* in, int* out, int n)

KERNEL(leaves_a_loop_of_barriers) {
  for (int half = n; threadIdx.x < half; half /= 2) __syncthreads();
  out[threadIdx.x] = 1;
}
KERNEL(tiles_skip_rows_together) {
  for (int row = threadIdx.x / 8; row < n; row += blockDim.x / 8)
    if (in[row] > 0) out[row] += __shfl_xor_sync(0xffu << (threadIdx.x & 24), threadIdx.x, 1);
}
KERNEL(strides_by_warps_in_an_outer_loop) {
  for (int row = 0; row < n; row++)
    for (int i = threadIdx.x; i < n; i += 64) out[i] += __shfl_xor_sync(~0u, in[row * n + i], 1);
}
KERNEL(votes_for_its_members) {
  for (int i = 0; i < n; i++) {
    bool takes_part = in[i + threadIdx.x] > 0;
    unsigned members = __ballot_sync(~0u, takes_part);
    if (takes_part) out[threadIdx.x] += __shfl_sync(members, threadIdx.x, __ffs(members) - 1);
  }
}
KERNEL(has_a_barrier_under_a_bound) {
  for (int half = n; half > 0; half /= 2)
    if (threadIdx.x < half) __syncthreads();
}
KERNEL(probes_a_table_twice) {
  for (int key : {n, -n})
    for (int slot = in [threadIdx.x]; atomicCAS(out + slot, 0, key) != 0;) slot = (slot + 1) & 255;
}
