// A function as a list of steps, for handlers to run.
#pragma once

#include <string>
#include <vector>

#include "compiler/quick/frame_layout.h"

namespace heddle::compiler::quick {

struct Steps {
  /// Equal for two functions only if a frame of the one serves the other.
  uint64_t fingerprint() const;

  std::vector<int32_t> words;
  /// The index of each step's first word, which is left zero, and the handler that it must lead to.
  std::vector<std::pair<uint32_t, llvm::Function*>> handlers;
  /// A multiple of 64 bytes. They lie just before the frame, so their offsets are negative.
  std::string constants;
  uint64_t frame_bytes = 0;
};

/// Gives `entry` the form that `FrameLayout` and `write_steps` require.
void prepare_for_steps(llvm::Function& entry);

/// Adds the handlers to the module, and leaves `entry` as it is.
Steps write_steps(llvm::Function& entry, const FrameLayout& frame);

}  // namespace heddle::compiler::quick
