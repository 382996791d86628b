// Follows a pointer back through its arithmetic, to the pointer that tells which object it is meant for.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace llvm {
class IRBuilderBase;
}

namespace heddle::frontend::check {

/// A local variable, or a parameter that is passed by value.
inline bool is_local(const llvm::Value* root) {
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(root);
  return llvm::isa<llvm::AllocaInst>(root) || (parameter && parameter->hasByValAttr());
}

/// The variables, parameters and loaded pointers that `pointer` may have been computed from.
llvm::SmallVector<llvm::Value*, 2> roots_of(llvm::Value* pointer);

/// The generic address in `pointer`, as an `i64`.
llvm::Value* generic_address(llvm::IRBuilderBase& builder, llvm::Value* pointer);

class Origins {
 public:
  /// The generic address of the root that `pointer` has at run time. Where it has several, new phis follow them.
  llvm::Value* address(llvm::IRBuilderBase& builder, llvm::Value* pointer);

 private:
  llvm::DenseMap<llvm::Value*, llvm::Value*> choices_;
};

}  // namespace heddle::frontend::check
