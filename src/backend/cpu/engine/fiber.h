// Stackful fibers, over the context switch in switch_stack.S.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

extern "C" void heddle_switch_stack(void** save, void* resume);
extern "C" void heddle_start_fiber();

namespace heddle::cpu {

/// A saved stack, a switch to which calls `entry(argument)` on the stack that ends at `top`. It must not return.
template <class Argument>
void* new_fiber(std::byte* top, Argument* argument, void (*entry)(Argument*)) {
#if defined(__x86_64__)
  constexpr int kSavedRegisters = 6;
#else
  constexpr int kSavedRegisters = 19;
#endif
  struct SavedContext {
    void (*entry)(Argument*);
    Argument* argument;
    uint64_t other_registers[kSavedRegisters - 2];
    void (*return_address)();
  };
  return new (top - sizeof(SavedContext)) SavedContext{entry, argument, {}, heddle_start_fiber};
}

}  // namespace heddle::cpu
