// The energy of the springs from each particle to its listed neighbours, whose records lie anywhere.
KERNEL springs(GLOBAL const float4* particles, GLOBAL const int* neighbours, GLOBAL float* energies, int n, int each) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = particles[i];
  float energy = 0;
  for (int k = 0; k < each; k++) {
    float4 other = particles[neighbours[k * n + i]];
    float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
    energy += other.w * (x * x + y * y + z * z);
  }
  energies[i] = energy;
}
