// Stackful fibers, over the context switch in switch_stack.S.
#pragma once

#include <new>

#include "abi/coroutine_abi.h"

extern "C" void heddle_switch_stack(void** save, void* resume);
extern "C" void heddle_start_fiber();

namespace heddle::cpu {

/// Makes the next switch to `thread` call `entry(&thread)` at the top of its stack.
inline void start_fiber(abi::Thread& thread, abi::RunThread entry) {
#if defined(__x86_64__)
  constexpr int kSavedRegisters = 6;
#else
  constexpr int kSavedRegisters = 19;
#endif
  struct SavedContext {
    abi::RunThread entry;
    abi::Thread* argument;
    uint64_t other_registers[kSavedRegisters - 2];
    void (*return_address)();
  };
  thread.saved_stack =
      new (thread.stack_top - sizeof(SavedContext)) SavedContext{entry, &thread, {}, heddle_start_fiber};
}

}  // namespace heddle::cpu
