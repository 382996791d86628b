// The `abi::StepHandler`s that one quick program needs, as IR. Each method gives the function for a kind of step, and
// says what words follow the step's first. A distance is in bytes, from the start of the step.
#pragma once

#include <llvm/IR/Function.h>

#include <map>
#include <unordered_map>

namespace heddle::compiler::quick {

/// Whether an operand stays in the handler, because it has no slot or because LLVM needs to see it.
bool is_built_in(const llvm::Use& operand);

class Handlers {
 public:
  /// The handlers go in the module of `entry`, and get its attributes.
  explicit Handlers(llvm::Function& entry) : entry_(entry) {}

  /// Does what `instruction` does. The slots of its operands that are not built in, and then of its result, if any.
  llvm::Function* operation(llvm::Instruction& instruction);
  /// The offsets to copy from and to, which need not be aligned.
  llvm::Function* copy(uint64_t bytes);
  /// An offset in the frame, and the slot for its address.
  llvm::Function* address();

  /// A distance.
  llvm::Function* jump();
  /// The slot of a condition, and the distance if it holds.
  llvm::Function* jump_if();
  /// Two slots, and the distance if they are equal.
  llvm::Function* jump_if_equal(uint64_t bytes);
  /// The number of the loop.
  llvm::Function* loop_head();
  llvm::Function* finish();
  llvm::Function* trap();

 private:
  class Builder;
  llvm::Function* once(llvm::StringRef kind, uint64_t bytes, llvm::function_ref<void(Builder&)> build);

  llvm::Function& entry_;
  std::map<std::pair<llvm::StringRef, uint64_t>, llvm::Function*> by_kind_;
  std::unordered_multimap<size_t, std::pair<llvm::Instruction*, llvm::Function*>> by_operation_;
};

}  // namespace heddle::compiler::quick
