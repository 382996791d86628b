// One level of a breadth-first search, with a thread for each vertex.
KERNEL start(GLOBAL int* levels, int n) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v < n) levels[v] = v == 0 ? 0 : -1;
}

KERNEL expand(GLOBAL const int* starts, GLOBAL const int* edges, GLOBAL int* levels, int level, int n) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n || levels[v] != level) return;
  for (int e = starts[v]; e < starts[v + 1]; e++)
    if (levels[edges[e]] < 0) levels[edges[e]] = level + 1;
}
