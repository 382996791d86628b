#include "compiler/cut_long_blocks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {
namespace {

/// In instructions. The kernels of arithmetic and of accesses in bench/compile_time.py are the ones to time.
constexpr size_t kLongestWholeBlock = 1500;
constexpr size_t kPiece = 500;

// From the end, so that each instruction moves once.
void cut(llvm::BasicBlock& block) {
  size_t left = block.size(), piece = 0;
  if (left <= kLongestWholeBlock) return;
  for (llvm::Instruction* first = block.getTerminator(); left > kPiece; first = first->getPrevNode(), --left) {
    if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(first)) return;
    if (++piece < kPiece) continue;
    // Code generation would join the pieces again, unless it believes that something else may jump there.
    llvm::BlockAddress::get(block.splitBasicBlock(first));
    first = block.getTerminator();
    piece = 0;
  }
}

}  // namespace

void cut_long_blocks(llvm::Module& module, const Options&) {
  for (llvm::Function& function : module)
    for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(function))) cut(*block);
}

}  // namespace heddle::compiler
