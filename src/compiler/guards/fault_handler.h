// The two ends of `Primitive::FaultIf`: how a guard asks for it, and what a scheduler does once its condition holds.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "abi/kernel_abi.h"
#include "compiler/thread_ir.h"

namespace heddle::compiler {

inline void fault_if(llvm::IRBuilderBase& builder, llvm::Value* condition, abi::Violation violation, uint32_t bytes) {
  call_primitive(builder, Primitive::FaultIf,
                 {condition, builder.getInt32(static_cast<uint32_t>(violation)), builder.getInt32(bytes)});
}

/// Calls `Worker::fault`, which does not return.
inline llvm::Value* call_fault_handler(llvm::IRBuilderBase& builder, llvm::Value* worker, llvm::CallInst& test) {
  llvm::Type *pointer = builder.getPtrTy(), *word = builder.getInt32Ty();
  llvm::Value* field = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), worker, offsetof(abi::Worker, fault));
  llvm::CallInst* call =
      builder.CreateCall(llvm::FunctionType::get(builder.getVoidTy(), {pointer, word, word}, false),
                         builder.CreateLoad(pointer, field), {worker, test.getArgOperand(1), test.getArgOperand(2)});
  call->setDoesNotReturn();
  call->addFnAttr(llvm::Attribute::Cold);
  return call;
}

}  // namespace heddle::compiler
