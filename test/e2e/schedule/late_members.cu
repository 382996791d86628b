// A warp operation waits for all its members, though they come on different trips of a loop or by different branches.
#include <cstdio>

// Each lane takes its first three numbers that 3 divides, and each time they are added up over a tile.
template <int kTile>
__global__ void sums_of_multiples(int rounds, int* out) {
  unsigned members = kTile == 32 ? ~0u : ((1ull << kTile) - 1) << (threadIdx.x & -kTile);
  int total = 0;
  for (int n = threadIdx.x * threadIdx.x; rounds > 0; n += 7) {
    if (n % 3 != 0) continue;
    int sum = n;
    for (int step = 1; step < kTile; step *= 2) sum += __shfl_xor_sync(members, sum, step);
    total += sum;
    rounds--;
  }
  out[threadIdx.x] = total;
}

__global__ void swap_halves(const int* sides, int* out) {
  int got = 0;
  if (sides[threadIdx.x] == 0) got = __shfl_xor_sync(~0u, 100 + threadIdx.x, 16);
  out[threadIdx.x] = got;
  if (sides[32 + threadIdx.x] == 0) out[threadIdx.x] = __shfl_xor_sync(~0u, 200 + threadIdx.x, 16);
}

// The same, where the sides are those of the edge of the data.
__global__ void swap_across_edge(int n, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, got = 0;
  if (i < n) got = __shfl_xor_sync(~0u, 300 + i, 31);
  out[i] = got;
  if (i >= n) out[i] = __shfl_xor_sync(~0u, 400 + i, 31);
}

// Every lane votes 32 times, but each moves to the second loop after its own number of votes.
__global__ void change_sides(int* out) {
  int total = 0;
  for (int j = 0; j < threadIdx.x; j++) total += __popc(__ballot_sync(~0u, true));
  for (int j = threadIdx.x; j < blockDim.x; j++) total += __popc(__ballot_sync(~0u, false));
  out[threadIdx.x] = total;
}

// A tile of eight lanes is two rows of the block, and the edge lies between them.
__global__ void swap_across_rows(int* out) {
  int t = threadIdx.y * 4 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y, got = 0;
  unsigned members = 0xff << (t & 24);
  if (y >= 7) got = __shfl_sync(members, 500 + t, t & 24);
  out[t] = got;
  if (y < 7) out[t] = __shfl_sync(members, 600 + t, t & 24);
}

int main() {
  int* memory;
  cudaMallocManaged(&memory, 160 * sizeof(int));
  for (int i = 0; i < 64; i++) memory[96 + i] = i >= 16 && i < 48;
  sums_of_multiples<32><<<1, 32>>>(3, memory);
  sums_of_multiples<8><<<1, 32>>>(3, memory + 32);
  swap_halves<<<1, 32>>>(memory + 96, memory + 64);
  swap_across_edge<<<1, 32>>>(10, memory + 96);
  change_sides<<<1, 32>>>(memory + 128);
  cudaDeviceSynchronize();
  for (int i = 0; i < 160; i += 32) printf("%d %d\n", memory[i], memory[i + 31]);
  swap_across_rows<<<1, dim3(4, 8)>>>(memory);
  cudaDeviceSynchronize();
  printf("%d\n", memory[31]);
}
