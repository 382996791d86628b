// What a kernel's quick code (compiler/quick/) and the runtime agree on, beyond abi/kernel_abi.h. Only a runtime that
// asks for such code gets it, and that runtime is of the compiler's own release.
#pragma once

#include <cstdint>

#include "abi/kernel_abi.h"

namespace heddle::abi {

/// A `QuickProgram`. Tuned code lacks it.
inline constexpr char kQuickSymbol[] = "heddle_quick_program";
/// A `Resume`, in what `--resume` makes.
inline constexpr char kResumeSymbol[] = "heddle_resume";

struct QuickFrame;

/// Tuned code that takes over from a quick program at the head of one loop, and runs what is left of its blocks.
using Resume = void (*)(QuickFrame*);

/// The start of the memory in which a quick program keeps its values. It is aligned as the type is.
struct alignas(64) QuickFrame {
  // The arguments of a `RunBlocks`.
  Worker* worker;
  uint64_t first;
  uint64_t count;
  /// Called at the head of each loop, on every trip. If it gives a function, the program ends by calling that.
  Resume (*at_loop)(Worker*, uint32_t loop);
};

/// A step is a run of words. The first is the distance in bytes from itself to the step's handler, which does what the
/// others say and jumps to the handler of the next step.
using StepHandler = void (*)(const int32_t* step, QuickFrame*);

/// Followed by the constants, which belong just before the `QuickFrame`, and then by the steps. A kernel of the
/// coroutine scheduler has neither, and has its usual entry point.
struct QuickProgram {
  uint64_t frame_bytes;
  uint64_t constant_bytes;
  uint64_t fingerprint;          ///< Tells the compiler of a `Resume` whether it has arrived at the same program.
  uint64_t tuning_microseconds;  ///< About how long the tuned code will take to compile.
};

}  // namespace heddle::abi
