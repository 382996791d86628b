// The operands of a load, store or atomic of thread IR, in any form that cleaning up may leave.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "compiler/thread_ir.h"

namespace heddle::compiler {

/// Null for any other instruction.
inline llvm::Value* pointer_of(llvm::Instruction& access) {
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access)) return update->getPointerOperand();
  if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&access)) return swap->getPointerOperand();
  return llvm::getLoadStorePointerOperand(&access);
}

/// The integer that the pointer is made from, or else the pointer.
inline llvm::Value* address_of(llvm::Instruction& access) {
  llvm::Value* pointer = pointer_of(access);
  bool is_cast = pointer && llvm::Operator::getOpcode(pointer) == llvm::Instruction::IntToPtr;
  return is_cast ? llvm::cast<llvm::User>(pointer)->getOperand(0) : pointer;
}

inline Space space_of(llvm::Instruction& access) {
  return Space{pointer_of(access)->getType()->getPointerAddressSpace()};
}

/// A volatile or atomic access.
inline bool is_synchronising(llvm::Instruction& instruction) {
  return pointer_of(instruction) && (instruction.isVolatile() || instruction.isAtomic());
}

}  // namespace heddle::compiler
