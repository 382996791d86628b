// A step of the game of life, and bitonic sorts of 512 keys. Labels that begin alike do one job.
#include "../cases.h"

template <bool kLanesPickRows>
__global__ void life(const unsigned char* in, unsigned char* out, int n) {
  int u = thread_index(), v = blockIdx.y * blockDim.y + threadIdx.y;
  int x = kLanesPickRows ? v : u, y = kLanesPickRows ? u : v, alive = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) alive += in[(y + dy + n) % n * n + (x + dx + n) % n];
  out[y * n + x] = alive == 3 || (alive == 4 && in[y * n + x]);
}
/// A thread goes down 16 rows, and keeps the sums of the last two.
__global__ void life_sliding(const unsigned char* __restrict__ in, unsigned char* __restrict__ out, int n) {
  int x = thread_index(), top = blockIdx.y * 16, left = x ? x - 1 : n - 1, right = x + 1 < n ? x + 1 : 0;
  auto across = [&](int y) { return in[y * n + left] + in[y * n + x] + in[y * n + right]; };
  int above = across(top ? top - 1 : n - 1), level = across(top);
  for (int y = top; y < top + 16; ++y) {
    int below = across(y + 1 < n ? y + 1 : 0), alive = above + level + below;
    out[y * n + x] = alive == 3 || (alive == 4 && in[y * n + x]);
    above = level, level = below;
  }
}

template <bool kInShared>
__global__ void sort(unsigned* all) {
  __shared__ unsigned copy[512];
  unsigned t = threadIdx.x, *keys = kInShared ? copy : all + blockIdx.x * 512;
  if (kInShared) copy[t] = all[thread_index()];
  __syncthreads();
  for (unsigned run = 2; run <= blockDim.x; run *= 2) {
    for (unsigned step = run / 2; step; step /= 2) {
      if (unsigned other = t ^ step; other > t) {
        unsigned a = keys[t], b = keys[other];
        if ((a > b) == !(t & run)) keys[t] = b, keys[other] = a;
      }
      __syncthreads();
    }
  }
  if (kInShared) all[thread_index()] = copy[t];
}
__global__ void sort_shuffling(unsigned* all) {
  __shared__ unsigned copy[512];
  unsigned t = threadIdx.x, own = all[thread_index()];
#pragma unroll
  for (unsigned run = 2; run <= 512; run *= 2) {
#pragma unroll
    for (unsigned step = 256; step; step /= 2) {
      if (step >= run) continue;
      if (step >= 32) __syncthreads(), copy[t] = own, __syncthreads();
      unsigned other = step >= 32 ? copy[t ^ step] : __shfl_xor_sync(~0U, own, step);
      own = !(t & step) == !(t & run) ? min(own, other) : max(own, other);
    }
  }
  all[thread_index()] = own;
}

int main() {
  constexpr int kSide = 2048;
  auto* cells = filled<unsigned char>(kSide * kSide, [](unsigned i) { return scramble(i) % 3 == 0; });
  auto* next = zeros<unsigned char>(kSide * kSide);
  unsigned* keys = filled<unsigned>(3 * kMega, scramble);
  label("life/rows"), life<false><<<dim3(kSide / 32, kSide / 8), dim3(32, 8)>>>(cells, next, kSide);
  label("life/columns"), life<true><<<dim3(kSide / 32, kSide / 8), dim3(32, 8)>>>(cells, next, kSide);
  label("life/sliding"), life_sliding<<<dim3(kSide / 128, kSide / 16), 128>>>(cells, next, kSide);
  label("sort/global"), sort<false><<<kMega / 512, 512>>>(keys);
  label("sort/shared"), sort<true><<<kMega / 512, 512>>>(keys + kMega);
  label("sort/shuffles"), sort_shuffling<<<kMega / 512, 512>>>(keys + 2 * kMega);
  return cudaDeviceSynchronize();
}
