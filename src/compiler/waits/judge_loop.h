// Whether a loop may be waiting for another thread.
#pragma once

#include <llvm/IR/CycleInfo.h>

#include "compiler/waits/control_flow.h"

namespace heddle::compiler {

enum class Waiting : uint8_t {
  Never,    ///< No other thread can keep it going.
  Perhaps,  ///< Its end depends on what others write, but it looks like work: a probe of a table, a queue of jobs.
  Likely,
};

using Functions = llvm::SmallPtrSet<const llvm::Function*, 8>;

/// The functions whose calls stand for a read that another thread, or time, can change.
Functions find_watching_functions(llvm::Module& module);

Waiting judge_loop(const llvm::Cycle& loop, ControlFlow& flow, const Functions& watching);

}  // namespace heddle::compiler
