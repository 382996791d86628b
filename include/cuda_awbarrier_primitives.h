// A barrier in shared memory at which arriving and waiting are separate steps.
#pragma once

#include <stdint.h>

#include "cuda_runtime.h"

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

#if defined(__CUDA__) && __HEDDLE_ARCH_AT_LEAST(700)
__HEDDLE_HOST_DEVICE uint32_t __mbarrier_maximum_count() { return (1 << 20) - 1; }

#if __HEDDLE_ARCH_AT_LEAST(800)
#define __HEDDLE_SHARED(barrier) (long __attribute__((address_space(3)))*)(barrier)
__HEDDLE_DEVICE void __mbarrier_init(__mbarrier_t* barrier, uint32_t count) {
  __nvvm_mbarrier_init_shared(__HEDDLE_SHARED(barrier), count);
}
__HEDDLE_DEVICE void __mbarrier_inval(__mbarrier_t* barrier) { __nvvm_mbarrier_inval_shared(__HEDDLE_SHARED(barrier)); }
__HEDDLE_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) {
  return __nvvm_mbarrier_arrive_shared(__HEDDLE_SHARED(barrier));
}
__HEDDLE_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  return __nvvm_mbarrier_arrive_drop_shared(__HEDDLE_SHARED(barrier));
}
__HEDDLE_DEVICE bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return __nvvm_mbarrier_test_wait_shared(__HEDDLE_SHARED(barrier), token);
}
__HEDDLE_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  unsigned done;
  asm volatile("{ .reg .pred done; mbarrier.test_wait.parity.b64 done, [%1], %2; selp.u32 %0, 1, 0, done; }"
               : "=r"(done)
               : "l"(barrier), "r"(unsigned(parity))
               : "memory");
  return done;
}
#undef __HEDDLE_SHARED
#else
// Without the instructions, the bits of the word hold the phase's parity (63), the arrivals that it still needs (from
// 32), and the arrivals that the next phase needs (from 0).
__HEDDLE_DEVICE void __mbarrier_init(__mbarrier_t* barrier, uint32_t count) {
  *barrier = uint64_t(count) << 32 | count;
}
__HEDDLE_DEVICE void __mbarrier_inval(__mbarrier_t*) {}

namespace __heddle {
__HEDDLE_DEVICE __mbarrier_token_t arrive(__mbarrier_t* barrier, unsigned dropped) {
  unsigned long long* word = reinterpret_cast<unsigned long long*>(barrier);
  unsigned long long change = 0 - (1ULL << 32 | dropped);
  __threadfence_block();
  unsigned long long after = atomicAdd(word, change) + change;
  if (after << 1 >> 33 == 0) {
    __threadfence_block();
    atomicAdd(word, after << 32 | 1ULL << 63);
  }
  return after;
}
}  // namespace __heddle

__HEDDLE_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) { return __heddle::arrive(barrier, 0); }
__HEDDLE_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) {
  return __heddle::arrive(barrier, 1);
}
__HEDDLE_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  bool done = (*static_cast<volatile __mbarrier_t*>(barrier) >> 63) != parity;
  if (done) __threadfence_block();
  return done;
}
__HEDDLE_DEVICE bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return __mbarrier_test_wait_parity(barrier, token >> 63);
}
#endif

namespace __heddle {
template <class Test>
__HEDDLE_DEVICE bool holds_within(uint32_t nanoseconds, Test test) {
  uint64_t start = __nvvm_read_ptx_sreg_globaltimer();
  while (!test()) {
    if (__nvvm_read_ptx_sreg_globaltimer() - start >= nanoseconds) return false;
    __nanosleep(32);
  }
  return true;
}
}  // namespace __heddle

__HEDDLE_DEVICE bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token, uint32_t nanoseconds) {
  return __heddle::holds_within(nanoseconds, [=] { return __mbarrier_test_wait(barrier, token); });
}
__HEDDLE_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity, uint32_t nanoseconds) {
  return __heddle::holds_within(nanoseconds, [=] { return __mbarrier_test_wait_parity(barrier, parity); });
}
#endif
