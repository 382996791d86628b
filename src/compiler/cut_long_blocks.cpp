#include "compiler/cut_long_blocks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/simd/layout.h"

namespace heddle::compiler {
namespace {

/// In instructions. The kernels of arithmetic and of accesses in bench/compile_time.py are the ones to time.
constexpr size_t kLongestWholeBlock = 1500;
constexpr size_t kPiece = 500;

/// A vector of many registers becomes as many instructions.
size_t weight(const llvm::Instruction& instruction, Isa isa) {
  constexpr size_t kUsualRegisters = 2;
  return std::max<size_t>(instruction.getType()->getPrimitiveSizeInBits() / simd::register_bits(isa) / kUsualRegisters,
                          1);
}

// From the end, so that each instruction moves once.
void cut(llvm::BasicBlock& block, Isa isa) {
  size_t left = 0, piece = 0;
  for (llvm::Instruction& instruction : block) left += weight(instruction, isa);
  if (left <= kLongestWholeBlock) return;
  for (llvm::Instruction* first = block.getTerminator(); first && left > kPiece; first = first->getPrevNode()) {
    if (llvm::isa<llvm::PHINode, llvm::AllocaInst>(first)) return;
    left -= weight(*first, isa);
    piece += weight(*first, isa);
    if (piece < kPiece) continue;
    // Code generation would join the pieces again, unless it believes that something else may jump there.
    llvm::BlockAddress::get(block.splitBasicBlock(first));
    first = block.getTerminator();
    piece = 0;
  }
}

}  // namespace

void cut_long_blocks(llvm::Module& module, const Options& options) {
  for (llvm::Function& function : module)
    for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(function))) cut(*block, options.isa);
}

}  // namespace heddle::compiler
