#include "compiler/waits/mbarrier_loops.h"

#include <llvm/IR/IRBuilder.h>

#include "abi/kernel_abi.h"
#include "compiler/memory_operands.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool is_test(const Instruction& instruction) { return instruction.hasMetadata(kMbarrierMetadata); }

bool is_harmless(Instruction& instruction) {
  using enum abi::Service;
  auto primitive = primitive_of(&instruction);
  return !instruction.mayHaveSideEffects() || is_test(instruction) || isa<FenceInst>(instruction) ||
         primitive == Primitive::Event || primitive == Primitive::FaultIf ||
         is_service(instruction, {Clock, GlobalTimer, Sleep});
}

/// Follows a value back through the loop, to see whether it is the same on each trip for as long as no phase ends.
class Steadiness {
 public:
  explicit Steadiness(const Cycle& loop) : loop_(loop) {}

  bool holds(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || !loop_.contains(instruction->getParent())) return true;
    // Until its operands are known it is not, which rules out a value that depends on itself.
    if (auto [known, is_new] = known_.try_emplace(value, false); !is_new) return known->second;
    bool is_made_of_operands = isa<PHINode>(value) ? instruction->getParent() == loop_.getHeader()
                                                   : is_test(*instruction) || !instruction->mayReadOrWriteMemory();
    bool result =
        is_made_of_operands && all_of(instruction->operand_values(), [&](Value* each) { return holds(each); });
    return known_[value] = result;
  }

 private:
  const Cycle& loop_;
  DenseMap<Value*, bool> known_;
};

}  // namespace

bool only_waits_for_mbarriers(const Cycle& loop) {
  if (none_of(loop.blocks(), [](BasicBlock* block) { return any_of(*block, is_test); }) ||
      !all_of(loop.blocks(), [](BasicBlock* block) { return all_of(*block, is_harmless); }))
    return false;
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  Steadiness steadiness(loop);
  return all_of(exiting, [&](BasicBlock* block) { return steadiness.holds(block->getTerminator()); });
}

void mark_mbarrier_tests(const Cycle& loop, AllocaInst* has_looked) {
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : make_early_inc_range(*block)) {
      if (is_test(instruction)) {
        IRBuilder<> builder(&instruction);
        Value* address = address_of(instruction);
        Value* offset = builder.CreateZExtOrTrunc(
            address->getType()->isPointerTy() ? builder.CreatePtrToInt(address, builder.getInt64Ty()) : address,
            builder.getInt32Ty());
        call_primitive(builder, Primitive::Await,
                       {offset, builder.CreateIsNull(builder.CreateLoad(builder.getInt32Ty(), has_looked))});
        builder.CreateStore(builder.getInt32(1), has_looked);
      } else if (is_service(instruction, {abi::Service::Sleep})) {
        instruction.eraseFromParent();
      }
    }
  }
}

}  // namespace heddle::compiler
