__managed__ int counter;
__device__ const int table[20000] = {1, 2};

extern "C" __global__ void arithmetic(float* p) {
  p[0] = p[1] * p[2] + p[3];
  p[4] = p[5] / p[6] + sqrtf(p[7]);
}

extern "C" __global__ void tile(float* p) {
  float sums[6][6] = {};
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) sums[i][j] = p[i] * p[6 + j];
  }
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) p[6 * i + j] = sums[j][i];
  }
}

extern "C" __global__ void reserve(int* slots) {
  int first;
  if (threadIdx.x == 0) first = atomicAdd(&counter, 32);
  first = __shfl_sync(~0U, first, 0);
  slots[threadIdx.x] = table[first];
}

extern "C" __global__ void vector_copy(const int4* from, int4* to) {
  __shared__ short tile[32][8];
  *(int4*)&tile[threadIdx.x][0] = from[threadIdx.x];
  __syncthreads();
  to[threadIdx.x] = reinterpret_cast<int4*>(tile)[31 - threadIdx.x];
}

extern "C" __global__ void long_product(int2* sums, int a, int b) {
  int2 sum = {};
#pragma unroll
  for (int step = 0; step < 200; step++) {
    for (int i = 0; i < 2; i++) {
      asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+r"(sum.x), "+r"(sum.y)
                   : "r"(a), "r"(b));
    }
    __syncthreads();
  }
  sums[threadIdx.x] = sum;
}
