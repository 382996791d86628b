// Copies from global to shared memory that a thread starts in batches and waits for later. Before compute capability
// 8.0 each copy is done at once.
#pragma once

#include "cuda_awbarrier_primitives.h"
#include "cuda_runtime.h"

#if defined(__CUDA__)
// Copies 4, 8 or 16 aligned bytes, with zeros in place of the last `zeros`.
__HEDDLE_DEVICE void __pipeline_memcpy_async(void* shared, const void* global, size_t bytes, size_t zeros = 0) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  auto* to = (void __attribute__((address_space(3)))*)shared;
  auto* from = (const void __attribute__((address_space(1)))*)global;
  if (bytes == 4) return __nvvm_cp_async_ca_shared_global_4(to, from, int(bytes - zeros));
  if (bytes == 8) return __nvvm_cp_async_ca_shared_global_8(to, from, int(bytes - zeros));
  if (bytes == 16) return __nvvm_cp_async_cg_shared_global_16(to, from, int(bytes - zeros));
#else
#ifdef __HEDDLE_CHECKS_COPIES__
  // The checker judges the source as a newer GPU would run it, and its CPU has the instruction for any target.
#define __HEDDLE_COPY(size)                                                                                  \
  if (bytes == size && zeros == 0) {                                                                         \
    asm volatile("cp.async.ca.shared.global [%0], [%1], " #size ";" ::"l"(__cvta_generic_to_shared(shared)), \
                 "l"(global)                                                                                 \
                 : "memory");                                                                                \
    return;                                                                                                  \
  }
  __HEDDLE_COPY(4)
  __HEDDLE_COPY(8)
  __HEDDLE_COPY(16)
#undef __HEDDLE_COPY
#endif
  if (zeros != 0) {
    memcpy(shared, global, bytes - zeros);
    return (void)memset(static_cast<char*>(shared) + bytes - zeros, 0, zeros);
  }
  if (bytes == 4) return (void)(*static_cast<unsigned*>(shared) = *static_cast<const unsigned*>(global));
  if (bytes == 8) return (void)(*static_cast<uint2*>(shared) = *static_cast<const uint2*>(global));
  if (bytes == 16) return (void)(*static_cast<uint4*>(shared) = *static_cast<const uint4*>(global));
#endif
  __trap();
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
__HEDDLE_DEVICE void __pipeline_commit() { __nvvm_cp_async_commit_group(); }
__HEDDLE_DEVICE void __pipeline_arrive_on(__mbarrier_t* barrier) {
  __nvvm_cp_async_mbarrier_arrive_shared((long __attribute__((address_space(3)))*)barrier);
}

// The instruction takes a constant, and waiting for more batches than asked is harmless.
__HEDDLE_DEVICE void __pipeline_wait_prior(size_t batches_left) {
  switch (batches_left) {
    case 0: return __nvvm_cp_async_wait_group(0);
    case 1: return __nvvm_cp_async_wait_group(1);
    case 2: return __nvvm_cp_async_wait_group(2);
    case 3: return __nvvm_cp_async_wait_group(3);
    default: return __nvvm_cp_async_wait_group(4);
  }
}
#elif defined(__HEDDLE_CHECKS_COPIES__)
__HEDDLE_DEVICE void __pipeline_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
__HEDDLE_DEVICE void __pipeline_arrive_on(__mbarrier_t*) { asm volatile("cp.async.wait_all;" ::: "memory"); }
__HEDDLE_DEVICE void __pipeline_wait_prior(size_t batches_left) {
  if (batches_left == 0) asm volatile("cp.async.wait_group 0;" ::: "memory");
  if (batches_left == 1) asm volatile("cp.async.wait_group 1;" ::: "memory");
  if (batches_left == 2) asm volatile("cp.async.wait_group 2;" ::: "memory");
  if (batches_left == 3) asm volatile("cp.async.wait_group 3;" ::: "memory");
  if (batches_left >= 4) asm volatile("cp.async.wait_group 4;" ::: "memory");
}
#else
__HEDDLE_DEVICE void __pipeline_commit() {}
__HEDDLE_DEVICE void __pipeline_arrive_on(__mbarrier_t*) {}
__HEDDLE_DEVICE void __pipeline_wait_prior(size_t) {}
#endif
#endif
