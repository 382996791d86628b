// A producer warp and two consumer warps pass tiles through libcu++'s barriers, wherever those lie.
#include <cstdio>
#include <cuda/barrier>

using Barrier = cuda::barrier<cuda::thread_scope_block>;
constexpr int kStages = 2, kSteps = 8, kTile = 64;

struct Ring {
  alignas(16) int tiles[kStages][kTile];
  Barrier full[kStages], empty[kStages];
};

__device__ void add_tiles(Ring& ring, const int* data, int* total) {
  if (threadIdx.x < kStages) init(&ring.full[threadIdx.x], kTile + 1), init(&ring.empty[threadIdx.x], kTile + 1);
  cuda::device::experimental::fence_proxy_async_shared_cta();
  __syncthreads();
  if (threadIdx.x == kTile) {
    for (int step = 0; step < kSteps; step++) {
      int stage = step % kStages;
      if (step >= kStages) ring.empty[stage].arrive_and_wait();
      cuda::device::memcpy_async_tx(ring.tiles[stage], data + step * kTile,
                                    cuda::aligned_size_t<16>(sizeof ring.tiles[0]), ring.full[stage]);
      (void)cuda::device::barrier_arrive_tx(ring.full[stage], 1, sizeof ring.tiles[0]);
    }
  } else if (threadIdx.x / 32 < 2) {
    int sum = 0;
    for (int step = 0; step < kSteps; step++) {
      ring.full[step % kStages].arrive_and_wait();
      sum += ring.tiles[step % kStages][threadIdx.x];
      (void)ring.empty[step % kStages].arrive();
    }
    atomicAdd(total, sum);
  }
}

__global__ void in_static_memory(const int* data, int* total) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Ring ring;
  add_tiles(ring, data, total);
}

__global__ void aligned_by_hand(const int* data, int* total) {
  extern __shared__ char pool[];
  add_tiles(*reinterpret_cast<Ring*>((reinterpret_cast<uintptr_t>(pool) + 1023) & ~uintptr_t{1023}), data, total);
}

int main() {
  int* data = nullptr;
  cudaMallocManaged(&data, (kSteps * kTile + 1) * sizeof *data);
  for (int i = 0; i < kSteps * kTile; i++) data[i] = i;
  for (auto kernel : {in_static_memory, aligned_by_hand}) {
    int& total = data[kSteps * kTile] = 0;
    kernel<<<1, 96, 2048>>>(data, &total);
    cudaError_t error = cudaDeviceSynchronize();
    std::printf("%s %d\n", cudaGetErrorName(error), total);
  }
}
