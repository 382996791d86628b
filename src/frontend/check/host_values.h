// What the checker needs to know of the host's values: those that may be unset, the pointers that `main` still has at
// its end, and the reads by which one thread waits for another.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace heddle::frontend::check {

/// The loads of numbers that a copy from the device may have brought, and that are not merely copied on.
llvm::SmallVector<llvm::LoadInst*> loads_of_used_values(llvm::Function& function);

struct UnsetTest {
  llvm::Value* looks_unset;
  llvm::Value* address;  ///< Of the element that does, as an integer.
  uint64_t bytes;
};

UnsetTest compare_with_unset_word(llvm::IRBuilder<>& builder, llvm::LoadInst& load);

/// An atomic or volatile read, or a call that blocks on another thread.
bool may_wait_for_thread(const llvm::Instruction& instruction);

/// Has `main` call `__heddle_check_main_ends` as it returns. Requires that the module is not yet optimised.
void show_variables_of_main(llvm::Module& module);

}  // namespace heddle::frontend::check
