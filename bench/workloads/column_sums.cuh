// Running sums down each column of a volume, as in an ocean model's pressure. Each thread marches through the planes.
KERNEL column_sums(GLOBAL const float* density, GLOBAL float* pressure, int side, int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= side || y >= side) return;
  float sum = 0;
  for (int z = 0; z < depth; z++) {
    int i = (z * side + y) * side + x;
    sum += density[i];
    pressure[i] = sum;
  }
}
