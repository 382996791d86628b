// Gives a debugger the variables that the front end has described (ptx/debug_description.h).
//
// A variable's location is its generic address, which a slot of the frame holds. Under a debugger the runtime shows
// device, shared and local memory at those addresses too, so the pointers in a variable can be followed as they are.
#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

#include "ptx/debug_description.h"

namespace heddle::compiler::lower {

class SourceVariables {
 public:
  SourceVariables(const ptx::Module& source, llvm::DIBuilder& builder, bool are_wanted)
      : source_(source),
        builder_(builder),
        all_(are_wanted ? Description::of(source) : Description()),
        types_(all_.types.size()) {}

  void begin_function(const ptx::Function& source, llvm::DISubprogram& function,
                      const std::map<uint32_t, llvm::DIFile*>& files);
  /// The innermost block with variables that holds a position, or null.
  llvm::DILocalScope* scope_at(ptx::SourcePosition position) const;

  /// Whether an instruction's second operand is a variable's address.
  bool is_declared_by(const ptx::Instruction& instruction) const {
    return instruction.mark.value_or(UINT32_MAX) < all_.variables.size() && instruction.operands.size() == 2;
  }
  void declare(llvm::IRBuilderBase& builder, uint32_t number, llvm::Value* address);

 private:
  using Description = ptx::DebugDescription;

  struct Block {
    uint32_t file;
    Description::Position first, last;
    llvm::DILocalScope* scope;
  };

  llvm::DIType* type_of(uint32_t number);
  void make_records();
  std::optional<uint32_t> file_of(const Description::Variable& variable) const;

  const ptx::Module& source_;
  llvm::DIBuilder& builder_;
  const Description all_;
  std::vector<llvm::DIType*> types_;
  llvm::DISubprogram* function_ = nullptr;
  std::vector<Block> blocks_;  ///< Each comes after those around it.
  std::map<uint32_t, llvm::Value*> slots_;
};

}  // namespace heddle::compiler::lower
