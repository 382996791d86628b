// A *warp function* is a function of thread IR that is never inlined, because it is long and a kernel may have
// hundreds of calls to it: a tensor-core product is one.
//
// It is one block of arithmetic and of shuffles whose sources depend only on the lane, and whose values on no
// other shuffle. It takes integers, returns a
// struct of integers, and is called by all 32 lanes together. To the coroutine scheduler it is a function like any
// other; the SIMD scheduler widens it once.
//
// One that the engine can do has no body, but the attribute `kProductAttribute`, until `group_products` removes it.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

namespace heddle::compiler {

inline constexpr char kWarpFunctionPrefix[] = "warp.";
/// Its value is an `abi::ProductForm`, as a number. The arguments are the registers of A, of B and of the sums.
inline constexpr char kProductAttribute[] = "heddle.product";

inline bool is_warp_function(const llvm::Function* function) {
  return function && function->getName().starts_with(kWarpFunctionPrefix);
}

inline bool is_warp_call(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  return call && is_warp_function(call->getCalledFunction());
}

/// A call to any other function of the thread's: one that was not inlined.
inline bool is_thread_call(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && !is_warp_function(callee);
}

inline bool is_warp_or_thread_call(const llvm::Value* value) { return is_warp_call(value) || is_thread_call(value); }

}  // namespace heddle::compiler
