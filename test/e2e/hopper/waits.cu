// flags: -arch=sm_90
// Waits for part of a block: named barriers and mbarriers, between warps and between the lanes of one.
// REQUIRES: cccl
#include <cstdint>
#include <cstdio>
#include <cuda/barrier>

__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void init(uint64_t* barrier, unsigned count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(count) : "memory");
}

__device__ void arrive(uint64_t* barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

__device__ void wait(uint64_t* barrier, unsigned parity) {
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }" ::"r"(
                   shared_address(barrier)),
               "r"(parity)
               : "memory");
}

/// Warp 0 feeds warps 1 and 2 through one cell, while warp 3 has left.
__global__ void named_barriers(int* out) {
  __shared__ int cell[32];
  int warp = threadIdx.x / 32, lane = threadIdx.x % 32, sum = 0;
  if (warp == 3) return;
  for (int turn = 0; turn < 5; turn++) {
    if (warp == 0) {
      if (turn) asm volatile("bar.sync 2, 96;" ::: "memory");
      cell[lane] = turn * lane + blockIdx.x;
      asm volatile("bar.arrive 1, 96;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 96;" ::: "memory");
      int votes = 0, seen = cell[31 - lane];
      asm volatile("{ .reg .pred p; setp.gt.s32 p, %1, 20; bar.red.popc.u32 %0, 3, 64, p; }" : "=r"(votes) : "r"(seen));
      sum += seen + votes;
      if (turn < 4) asm volatile("bar.arrive 2, 96;" ::: "memory");
    }
  }
  __syncthreads();
  atomicAdd(out, sum);
}

/// Each thread waits for the one after it, so the lanes of a warp must go from last to first.
__global__ void chain_of_lanes(int* out) {
  __shared__ uint64_t turns[64];
  __shared__ unsigned value;
  init(&turns[threadIdx.x], 1);
  value = 1;
  __syncthreads();
  if (threadIdx.x < 63) wait(&turns[threadIdx.x], 0);
  value = value * 3 + threadIdx.x;
  if (threadIdx.x > 0) arrive(&turns[threadIdx.x - 1]);
  if (threadIdx.x == 0) atomicAdd(out, value % 1000);
}

__global__ void first_lane_waits_for_second(int* out) {
  __shared__ uint64_t done;
  __shared__ int value;
  if (threadIdx.x == 0) init(&done, 1), value = 0;
  __syncthreads();
  if (threadIdx.x == 0) wait(&done, 0), atomicAdd(out, value);
  if (threadIdx.x == 1) value = 7, arrive(&done);
}

__global__ void arrives_and_leaves(int* out) {
  __shared__ uint64_t done;
  __shared__ int value;
  if (threadIdx.x == 0) init(&done, 1), value = 0;
  __syncthreads();
  if (threadIdx.x == 33) {
    value = 9;
    return arrive(&done);
  }
  if (threadIdx.x < 32) wait(&done, 0);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(out, value);
}

/// The warp that is waited for first waits for a long loop, so its waiters must not be taken to be deadlocked.
__global__ void slow_partner(int* out) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> meeting;
  __shared__ int value;
  if (threadIdx.x == 0) init(&meeting, blockDim.x);
  __syncthreads();
  if (threadIdx.x >= 32) {
    for (long long start = clock64(); clock64() - start < 30'000'000;) continue;
    value = 11;
  }
  meeting.arrive_and_wait();
  if (threadIdx.x == 0) atomicAdd(out, value);
}

int main() {
  int* out = nullptr;
  cudaMalloc(&out, sizeof *out);
  auto run = [&](const char* name, void (*kernel)(int*), int threads) {
    int result = 0;
    cudaMemset(out, 0, sizeof *out);
    kernel<<<3, threads>>>(out);
    cudaError_t error = cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
    std::printf("%s: %d, %s\n", name, result, cudaGetErrorName(error));
  };
  run("named barriers", named_barriers, 128);
  run("chain of lanes", chain_of_lanes, 64);
  run("first lane waits for second", first_lane_waits_for_second, 32);
  run("arrives and leaves", arrives_and_leaves, 64);
  run("slow partner", slow_partner, 64);
}
