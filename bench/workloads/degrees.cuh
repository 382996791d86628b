// Counts the edges at each vertex of a graph, with atomics that land anywhere.
KERNEL count_degrees(GLOBAL const int* ends, GLOBAL int* degrees, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&degrees[ends[i]], 1);
}
