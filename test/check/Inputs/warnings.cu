// Races that correct programs often have, which are errors only under --strict.
// clang-format off
#include "array.h"

__global__ void peeks(int* best) {
  if (threadIdx.x > *best) atomicMax(best, threadIdx.x);                 // warns: race
}

__global__ void reads_unfenced(int* data, volatile int* seen, int* flag, int* out) {
  if (blockIdx.x == 0) {
    *data = *seen = 1;
    __threadfence();
    atomicExch(flag, 1);
    return;
  }
  while (atomicAdd(flag, 0) == 0) continue;
  out[0] = *seen;
  out[1] = *data;                                                        // warns: race
}

// The block that lacks the fence has the lock first, so this run is sound.
__global__ void locks_unfenced(int* lock, volatile int* total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  if (blockIdx.x == 0) __threadfence_block(); else __threadfence();
  *total = blockIdx.x;                                                   // warns: race
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void locks_in_block(int* lock, int* total) {
  if (threadIdx.x % 32 != 0) return;
  while (atomicCAS_block(lock, 0, 1) != 0) continue;
  *total += 1;                                                           // warns: race
  __threadfence_block();
  atomicExch_block(lock, 0);
}

__global__ void resets_counter(int* counter) {
  if (blockIdx.x == 0) *static_cast<volatile int*>(counter) = 0;
  if (blockIdx.x == 1) atomicAdd(counter, 1);                            // warns: race
}

int main() {
  Array<int> words(8);
  peeks<<<2, 64>>>(words.clear());
  reads_unfenced<<<2, 1>>>(words.clear(), words + 1, words + 2, words + 3);
  locks_unfenced<<<2, 1>>>(words.clear(), words + 1);
  locks_in_block<<<1, 64>>>(words.clear(), words + 1);
  resets_counter<<<2, 1>>>(words);
}
