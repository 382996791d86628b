__device__ int offset = 2;
__device__ int scale(int value) { return value * 5; }
