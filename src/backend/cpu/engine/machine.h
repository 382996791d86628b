// What the engine needs from the CPU.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

namespace heddle::cpu {

inline int64_t now_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Unlike the time of day, this does not pass while others have the CPU. It costs a system call.
inline int64_t thread_cpu_nanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// Tells the CPU that this is a trip of a spin loop.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("isb");
#endif
}

/// While it lives, the calling thread rounds to nearest, keeps subnormals and traps on nothing, as kernels assume.
class FloatEnvironment {
 public:
  /// A kernel may ask for subnormals to be flushed instead, on x86.
  explicit FloatEnvironment(bool flushes) : saved_(read()) {
    uint64_t wanted = kDefault | (flushes ? kFlushing : 0);
    if ((saved_ & ~kExceptionFlags) != wanted) write(wanted);
  }
  FloatEnvironment(const FloatEnvironment&) = delete;
  ~FloatEnvironment() {
    if (read() != saved_) write(saved_);
  }

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kDefault = 0x1f80, kFlushing = 0x8040, kExceptionFlags = 0x3f;
  static uint64_t read() { return __builtin_ia32_stmxcsr(); }
  static void write(uint64_t control) { __builtin_ia32_ldmxcsr(control); }
#else
  static constexpr uint64_t kDefault = 0, kFlushing = 0, kExceptionFlags = 0;
  static uint64_t read() {
    uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control;
  }
  static void write(uint64_t control) { asm volatile("msr fpcr, %0" : : "r"(control)); }
#endif
  uint64_t saved_;
};

/// Whether the CPU has the AVX-512 of Ice Lake and Zen 4, and `HEDDLE_CPU_ISA` does not ask for a plain level.
bool uses_later_avx512();

}  // namespace heddle::cpu
