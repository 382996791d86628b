// One row of a dynamic programme: the cheapest way down a grid, moving at most one column at each step.
KERNEL descend(GLOBAL const int* above, GLOBAL const int* costs, GLOBAL int* below, int row, int width) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= width) return;
  int best = row == 0 ? 0 : min(above[x], min(above[max(x - 1, 0)], above[min(x + 1, width - 1)]));
  below[x] = best + costs[row * width + x];
}
