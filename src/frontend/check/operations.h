// What an instruction does that the checker must hear of, whether it is LLVM's own, an intrinsic or inline PTX.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instructions.h>

#include "check/model/site_table.h"
#include "ptx/effects.h"

namespace heddle::frontend::check {

using abi::CheckEvent;

using ptx::Meeting;

struct Operation {
  heddle::check::SiteInfo site;
  llvm::Value* pointer = nullptr;
  /// The value that is stored, a collective's member mask, or a barrier's number. A store's may be unknown.
  llvm::Value* operand = nullptr;
  llvm::Value* expected = nullptr;  ///< Of a compare-and-swap, if it is known.
  /// Whether the instruction's result is what it read.
  bool gives_value = false;
  /// It gets its events from the instrumenter of PTX, so it counts here only for what the kernel may write and order.
  bool is_left_to_ptx = false;
  bool is_mark = false;  ///< See source_marks.h.
  /// Of a matrix that the warp moves, the elements from one line to the next. `pointer` is then the matrix's.
  llvm::Value* pitch = nullptr;
  ptx::MatrixLines lines;
};

using Operations = llvm::SmallVector<Operation, 2>;

/// In their order. It may add instructions that compute a pointer.
Operations operations_of(llvm::Instruction& instruction);

/// The same for an intrinsic, and for a call of inline assembly.
Operations operations_of_intrinsic(llvm::CallInst& call);
Operations operations_of_assembly(llvm::CallInst& call);

bool assembly_compares_and_swaps(const llvm::CallInst& call);

/// Marks a call of inline assembly for the instrumenter of PTX. Its events get the place of `site`.
void leave_to_ptx(llvm::CallInst& call, uint32_t site);

inline Operation access(CheckEvent event, llvm::Value* pointer, uint32_t bytes, uint32_t flags = 0) {
  if (event != CheckEvent::Load) flags |= abi::kSiteWrites;
  return {{.event = event, .flags = flags, .bytes = bytes, .alignment = bytes}, pointer};
}

inline Operation fence(uint32_t flags) { return {{.event = CheckEvent::Fence, .flags = flags & abi::kSiteBlockScope}}; }

}  // namespace heddle::frontend::check
