// What `Primitive::UpdateMbarrier` does for one thread, under either scheduler.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "abi/cooperation_abi.h"

namespace heddle::compiler {

/// `shared` is the block's shared memory, and `operands` are the primitive's. A cluster has one worker, so there is no
/// lock. The update that leaves neither arrivals nor bytes to wait for starts the next phase.
inline llvm::Value* emit_mbarrier_update(llvm::IRBuilderBase& b, llvm::Value* shared,
                                         llvm::ArrayRef<llvm::Value*> operands) {
  using namespace abi::mbarrier;
  auto wide = [&](unsigned index) { return b.CreateSExt(operands[index], b.getInt64Ty()); };
  llvm::Value* place = b.CreatePtrAdd(shared, wide(0));
  llvm::Value* old = b.CreateAlignedLoad(b.getInt64Ty(), place, llvm::Align(1));
  auto less = [&](unsigned field, llvm::Value* amount) {
    return b.CreateAnd(b.CreateSub(b.CreateLShr(old, field), amount), kFieldMask);
  };
  llvm::Value* pending = less(kPending, wide(1));
  llvm::Value* expected = less(kExpected, b.CreateAnd(wide(1), wide(2)));
  llvm::Value* bytes = less(kBytes, b.CreateNeg(wide(3)));
  llvm::Value* is_over = b.CreateIsNull(b.CreateOr(pending, bytes));
  llvm::Value* parity = b.CreateXor(b.CreateLShr(old, kParity), b.CreateZExt(is_over, b.getInt64Ty()));
  llvm::Value* word =
      b.CreateOr({b.CreateShl(b.CreateSelect(is_over, expected, pending), kPending), b.CreateShl(expected, kExpected),
                  b.CreateShl(bytes, kBytes), b.CreateShl(parity, kParity)});
  b.CreateAlignedStore(word, place, llvm::Align(1));
  return old;
}

}  // namespace heddle::compiler
