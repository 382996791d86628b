// Workers that all update the same counters would spend their time locking cache lines and passing them around.
#pragma once

#include "compiler/simd/lanes.h"

namespace heddle::compiler::simd {

/// Atomic updates that a worker has combined. Each address has one of the slots, and its update is applied when another
/// address needs that slot or the worker's blocks are done.
///
/// Requires: the updates commute, their results are unused, and nothing can tell that they are late. That is, no block
/// waits for another, and no thread that may be ordered after the update reads global memory or calls the runtime.
struct DeferredUpdate {
  llvm::AtomicRMWInst::BinOp operation;
  llvm::Type* type;
  unsigned slots;
  llvm::AllocaInst* addresses;  ///< Null in an empty slot.
  llvm::AllocaInst* operands;

  DeferredUpdate(LaneBuilder& builder, llvm::AtomicRMWInst& update, unsigned slots);
  void clear(LaneBuilder& builder) const;
  /// `apply` makes the update whose slot is needed, if a locked instruction is not to.
  using Apply = llvm::function_ref<void(llvm::Value* address, llvm::Value* operand)>;
  void add(LaneBuilder& builder, llvm::Value* address, llvm::Value* operand, Apply apply = {}) const;
  void flush(LaneBuilder& builder) const;

 private:
  void flush_slot(LaneBuilder& builder, llvm::Value* slot, Apply apply = {}) const;
};

}  // namespace heddle::compiler::simd
