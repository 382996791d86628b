// Barriers, fences, and the calls that pause or stop a thread. `__syncthreads` itself is built into clang.
#pragma once

#include "attributes.h"

__HEDDLE_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__HEDDLE_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__HEDDLE_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
__HEDDLE_DEVICE void __barrier_sync(unsigned barrier) { __nvvm_barrier_sync(barrier); }
__HEDDLE_DEVICE void __barrier_sync_count(unsigned barrier, unsigned threads) {
  __nvvm_barrier_sync_cnt(barrier, threads);
}

// Older spellings.
__HEDDLE_REPLACEABLE __attribute__((deprecated("use __syncthreads"))) __HEDDLE_DEVICE void syncthreads() {
  __syncthreads();
}
__HEDDLE_REPLACEABLE __HEDDLE_DEVICE int syncthreads_count(bool predicate) { return __syncthreads_count(predicate); }
__HEDDLE_REPLACEABLE __HEDDLE_DEVICE bool syncthreads_and(bool predicate) { return __syncthreads_and(predicate); }
__HEDDLE_REPLACEABLE __HEDDLE_DEVICE bool syncthreads_or(bool predicate) { return __syncthreads_or(predicate); }

__HEDDLE_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__HEDDLE_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__HEDDLE_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

__attribute__((noreturn)) __HEDDLE_DEVICE void __trap() {
  asm volatile("trap;" ::: "memory");  // Unlike LLVM's trap, this keeps the stores before it.
  __builtin_unreachable();
}
__HEDDLE_DEVICE void __brkpt(int = 0) { asm volatile("brkpt;" ::: "memory"); }
#define __prof_trigger(counter) asm volatile("pmevent %0;" ::"n"(counter))

#if __HEDDLE_ARCH_AT_LEAST(700)
__HEDDLE_DEVICE void __nanosleep(unsigned nanoseconds) { __nvvm_nanosleep(nanoseconds); }
#endif

// Dependent launch
#if __HEDDLE_ARCH_AT_LEAST(900)
__HEDDLE_DEVICE void cudaGridDependencySynchronize() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
__HEDDLE_DEVICE void cudaTriggerProgrammaticLaunchCompletion() { asm volatile("griddepcontrol.launch_dependents;"); }
#endif
