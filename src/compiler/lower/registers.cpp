#include "compiler/lower/registers.h"

#include <llvm/IR/IRBuilder.h>

namespace heddle::compiler::lower {

uint32_t Registers::add(unsigned width) {
  registers_.push_back({width});
  return registers_.size() - 1;
}

Val Registers::read(uint32_t index, bool wants_float) {
  Register& known = registers_[index];
  Block block = emitter_.current_block();
  if (known.block == block) return known.value;
  Val zero = emitter_.integer(known.width, 0);
  if (!known.alloca) {
    if (wants_float) zero = zero.as_float();
    llvm::IRBuilder<> entry(block->getParent()->getEntryBlock().getTerminator());
    known.alloca = entry.CreateAlloca(zero.get()->getType());
    entry.CreateStore(zero.get(), known.alloca);
  }
  known.block = block;
  known.write = kNoWrite;
  known.value = zero.wrap(zero.builder().CreateLoad(known.alloca->getAllocatedType(), known.alloca));
  return known.value;
}

void Registers::write(uint32_t index, Val value) {
  Register& known = registers_[index];
  assert(value.bits() == known.width && "a value must fill its register");
  Block block = emitter_.current_block();
  if (known.block != block || known.write == kNoWrite) {
    known.write = writes_.size();
    writes_.push_back({index, block});
  }
  known.block = block;
  known.value = writes_[known.write].value = value;
}

void Registers::finish() {
  for (const Write& write : writes_) {
    llvm::AllocaInst* alloca = registers_[write.index].alloca;
    if (!alloca) continue;
    llvm::IRBuilder<> end(write.block->getTerminator());
    end.CreateStore(end.CreateBitCast(write.value.get(), alloca->getAllocatedType()), alloca);
  }
}

}  // namespace heddle::compiler::lower
