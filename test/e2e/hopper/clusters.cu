// flags: -arch=sm_90
// Blocks of a cluster that wait for each other in every way, and pass each other addresses.
#include <cooperative_groups.h>

#include <cstdio>

namespace cg = cooperative_groups;

__device__ int linear_block() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }

/// A 32-bit address means the same place in every block of the cluster.
__global__ void passed_addresses(int* out) {
  __shared__ int value;
  __shared__ unsigned where;
  cg::cluster_group cluster = cg::this_cluster();
  cluster.sync();
  value = 100 + linear_block();
  *cluster.map_shared_rank(&where, (cluster.block_rank() + 1) % cluster.num_blocks()) =
      __cvta_generic_to_shared(&value);
  cluster.sync();
  asm volatile("ld.shared::cluster.s32 %0, [%1];" : "=r"(out[linear_block()]) : "r"(where) : "memory");
  cluster.sync();
}

/// The last block goes first, and each of the others spins until the one after it has written.
__global__ void spins_on_a_peer(int* out) {
  __shared__ int token;
  cg::cluster_group cluster = cg::this_cluster();
  unsigned rank = cluster.block_rank();
  token = rank + 1 == cluster.num_blocks();
  cluster.sync();
  if (threadIdx.x == 0) {
    while (*static_cast<volatile int*>(&token) == 0) continue;
    out[linear_block()] = token;
    if (rank > 0) atomicExch(cluster.map_shared_rank(&token, rank - 1), token * 2 + linear_block());
  }
  cluster.sync();
}

/// The barrier does not wait for lanes, warps or blocks that have left.
__global__ void some_leave(int* out) {
  __shared__ int count;
  cg::cluster_group cluster = cg::this_cluster();
  count = 0;
  cluster.sync();
  if (cluster.block_rank() == 1 || threadIdx.x >= 40 || threadIdx.x % 3 == 0) return;
  for (int turn = 0; turn < 3; turn++) {
    atomicAdd(cluster.map_shared_rank(&count, 0), 1);
    cluster.sync();
    if (threadIdx.x == 1) out[linear_block()] += *cluster.map_shared_rank(&count, 0);
    cluster.sync();
  }
}

int main() {
  constexpr int kBlocks = 24;
  int* out = nullptr;
  cudaMalloc(&out, kBlocks * sizeof *out);
  for (dim3 shape : {dim3(1), dim3(3), dim3(2, 1, 2), dim3(2, 2, 2)}) {
    std::printf("clusters of %u by %u by %u\n", shape.x, shape.y, shape.z);
    for (auto kernel : {passed_addresses, spins_on_a_peer, some_leave}) {
      cudaLaunchAttribute attribute{.id = cudaLaunchAttributeClusterDimension};
      attribute.val.clusterDim = {shape.x, shape.y, shape.z};
      cudaLaunchConfig_t config{.gridDim = dim3(6, 2, 2), .blockDim = 96, .attrs = &attribute, .numAttrs = 1};
      int results[kBlocks] = {};
      cudaMemset(out, 0, sizeof results);
      cudaLaunchKernelEx(&config, kernel, out);
      std::printf("%s", cudaGetErrorName(cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost)));
      for (int result : results) std::printf(" %d", result);
      std::printf("\n");
    }
  }
}
