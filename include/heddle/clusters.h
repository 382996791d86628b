// Thread block clusters: where a block stands in its own, their barrier, and each other's shared memory.
#pragma once

#include "../vector_types.h"
#include "attributes.h"

#if __HEDDLE_ARCH_AT_LEAST(900)
#define __HEDDLE_NUMBER(name, special)               \
  __HEDDLE_DEVICE unsigned name() {                  \
    unsigned value;                                  \
    asm("mov.u32 %0, %%" special ";" : "=r"(value)); \
    return value;                                    \
  }
#define __HEDDLE_TRIPLE(name, special)                   \
  __HEDDLE_DEVICE dim3 name() {                          \
    dim3 value;                                          \
    asm("mov.u32 %0, %%" special ".x;" : "=r"(value.x)); \
    asm("mov.u32 %0, %%" special ".y;" : "=r"(value.y)); \
    asm("mov.u32 %0, %%" special ".z;" : "=r"(value.z)); \
    return value;                                        \
  }
__HEDDLE_TRIPLE(__clusterDim, "cluster_nctaid")
__HEDDLE_TRIPLE(__clusterRelativeBlockIdx, "cluster_ctaid")
__HEDDLE_TRIPLE(__clusterGridDimInClusters, "nclusterid")
__HEDDLE_TRIPLE(__clusterIdx, "clusterid")
__HEDDLE_NUMBER(__clusterRelativeBlockRank, "cluster_ctarank")
__HEDDLE_NUMBER(__clusterSizeInBlocks, "cluster_nctarank")
#undef __HEDDLE_NUMBER
#undef __HEDDLE_TRIPLE

__HEDDLE_DEVICE unsigned __clusterDimIsSpecified() {
  unsigned is_explicit;
  asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(is_explicit));
  return is_explicit;
}

__HEDDLE_DEVICE void __cluster_barrier_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
__HEDDLE_DEVICE void __cluster_barrier_arrive_relaxed() {
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
__HEDDLE_DEVICE void __cluster_barrier_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
__HEDDLE_DEVICE void __threadfence_cluster() { asm volatile("fence.sc.cluster;" ::: "memory"); }

__HEDDLE_DEVICE unsigned __isCtaShared(const void* address) { return __nvvm_isspacep_shared(address); }
__HEDDLE_DEVICE unsigned __isClusterShared(const void* address) {
  if (__nvvm_isspacep_shared(address)) return 1;  // LLVM can often settle this one.
  unsigned is_shared;
  asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(is_shared) : "l"(address));
  return is_shared;
}

// The same place in the shared memory of another block.
__HEDDLE_DEVICE void* __cluster_map_shared_rank(const void* address, unsigned rank) {
  void* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(address), "r"(rank));
  return mapped;
}
__HEDDLE_DEVICE unsigned __cluster_query_shared_rank(const void* address) {
  unsigned rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(address));
  return rank;
}
// The two operands with which a multicast copy names its destinations.
__HEDDLE_DEVICE uint2 __cluster_map_shared_multicast(const void* address, unsigned blocks) {
  return {unsigned((size_t)(const void __attribute__((address_space(3)))*)address), blocks};
}
#endif
