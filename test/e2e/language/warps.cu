// flags: -arch=sm_80 -Wno-deprecated-declarations
// Shuffles, votes, matches and reductions under full and partial masks, and what old and new code assumes of a warp.
#include "Inputs/expect.h"

constexpr unsigned kAll = ~0U;

template <class T>
__device__ void check_shuffles(int lane, int width, T unit) {
  int first = lane & -width, rank = lane - first;
  T mine = unit * lane;
  EXPECT(__shfl_sync(kAll, mine, 5 * lane + 3, width) == unit * (first + (5 * lane + 3) % width));
  EXPECT(__shfl_up_sync(kAll, mine, 3, width) == unit * (rank >= 3 ? lane - 3 : lane));
  EXPECT(__shfl_down_sync(kAll, mine, 3, width) == unit * (rank + 3 < width ? lane + 3 : lane));
  // A lane may read an earlier segment, but not a later one.
  EXPECT(__shfl_xor_sync(kAll, mine, 5, width) == unit * ((lane ^ 5) < first + width ? lane ^ 5 : lane));
}

__global__ void shuffles() {
  int lane = (threadIdx.y * blockDim.x + threadIdx.x) % warpSize;
  for (int width = 1; width <= 32; width *= 2) {
    check_shuffles(lane, width, -7);
    check_shuffles(lane, width, 0.5F);
    check_shuffles(lane, width, 0x100000001ULL);
    check_shuffles(lane, width, 1 + 0x1p-40);
  }
}

// The last warp has 8 lanes.
__global__ void votes() {
  int lane = threadIdx.x % 32;
  unsigned present = threadIdx.x < 32 ? kAll : 0xff;
  EXPECT(__ballot_sync(present, lane % 3 == 0) == (0x49249249 & present));
  EXPECT(__any_sync(present, lane == 20) == (threadIdx.x < 32));
  EXPECT(__all_sync(present, lane < 8) == (threadIdx.x >= 32));
  EXPECT(__uni_sync(present, lane > 7) == (threadIdx.x >= 32));
  unsigned parity = (lane % 2 ? 0xaaaaaaaa : 0x55555555) & present;
  EXPECT((__ballot_sync(parity, lane < 4) & parity) == (parity & 0xf));
  if (lane % 2) EXPECT(__shfl_sync(parity, lane, 7) == 7);
  EXPECT(__syncthreads_count(lane < 10) == 18);
}

__global__ void matches_and_reductions() {
  int lane = threadIdx.x, same;
  EXPECT(__match_any_sync(kAll, lane % 4) == 0x11111111U << lane % 4);
  EXPECT(__match_any_sync(kAll, 1ULL * (lane / 16) << 40) == 0xffffU << (lane & 16));
  EXPECT(__match_all_sync(kAll, 2.5, &same) == kAll && same);
  EXPECT(__match_all_sync(kAll, lane / 31, &same) == 0 && !same);
  EXPECT(__reduce_add_sync(kAll, lane - 16) == -16);
  EXPECT(__reduce_min_sync(kAll, lane - 16) == -16);
  EXPECT(__reduce_min_sync(kAll, lane - 16U) == 0);
  EXPECT(__reduce_max_sync(kAll, lane - 16) == 15);
  EXPECT(__reduce_max_sync(kAll, lane - 16U) == kAll);
  unsigned octet = 0xffU << (lane & 24);
  EXPECT(__reduce_or_sync(octet, 1U << lane) == octet);
  EXPECT(__reduce_and_sync(octet, ~(1U << lane)) == ~octet);
  EXPECT(__reduce_xor_sync(octet, 3U << lane % 8) == 0x101);
}

__global__ void volatile_reduction() {
  __shared__ volatile int sums[64];
  int i = threadIdx.x;
  sums[i] = i;
  __syncthreads();
  if (i >= 32) return;
  for (int distance = 32; distance > 0; distance /= 2) sums[i] = sums[i] + sums[i + distance];
  if (i == 0) EXPECT(sums[0] == 63 * 64 / 2);
}

__global__ void only_the_source_is_set(int* counter) {
  int ticket;
  if (threadIdx.x % 32 == 0) ticket = atomicAdd(counter, 1);
  ticket = __shfl_sync(kAll, ticket, 0);
  EXPECT(ticket >= 0 && ticket < 4);
}

// NVIDIA's own reduction sample adds in the lanes beyond its mask.
__global__ void idle_lanes_give_zero() {
  int sum = threadIdx.x + 1;
  if (threadIdx.x >= 8) return;
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(0xff, sum, distance);
  if (threadIdx.x == 0) EXPECT(sum == 36 && __shfl_down_sync(1, blockDim.x, 1) == 0);
}

__global__ void branches_meet() {
  __shared__ int mail[32];
  int lane = threadIdx.x;
  if (lane < 16) {
    mail[lane] = lane;
    __syncwarp();
    EXPECT(mail[lane + 16] == -lane);
  } else {
    mail[lane] = 16 - lane;
    __syncwarp();
    EXPECT(mail[lane - 16] == lane - 16);
  }
}

__global__ void lock_among_lanes() {
  __shared__ int lock;
  __shared__ volatile int count;
  if (threadIdx.x == 0) lock = 0, count = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) __nanosleep(20);
  __threadfence_block();
  count = count + 1;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  EXPECT(count == blockDim.x);
}

// nvcc no longer has these.
#if defined(__HEDDLE__)
__global__ void without_masks() {
  int lane = threadIdx.x;
  if (lane >= 20) return;
  unsigned active = __activemask(), odd = __ballot(lane % 2);
  int from_five = __shfl(lane, 5), swapped = __shfl_xor(lane, 1), some = __any(lane == 19), every = __all(lane < 20);
  EXPECT(active == 0xfffff && odd == 0xaaaaa && from_five == 5 && swapped == (lane ^ 1) && some && every);
}
#endif

int main() {
  RUN(shuffles, 1, dim3(16, 4));
  RUN(votes, 1, 40);
  RUN(matches_and_reductions, 1, 32);
  RUN(volatile_reduction, 3, 64);
  RUN(only_the_source_is_set, 1, 128, managed_zeros<int>());
  RUN(idle_lanes_give_zero, 1, 32);
  RUN(branches_meet, 1, 32);
  RUN(lock_among_lanes, 2, 96);
#if defined(__HEDDLE__)
  RUN(without_masks, 1, 32);
#endif
}
