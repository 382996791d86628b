// Moves particles, kept as an array of records, in a grid-stride loop.
KERNEL advance(GLOBAL float4* positions, GLOBAL const float4* velocities, float time, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float4 p = positions[i], v = velocities[i];
    p.x += time * v.x;
    p.y += time * v.y;
    p.z += time * v.z;
    p.w += time;
    positions[i] = p;
  }
}
