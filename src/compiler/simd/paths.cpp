#include "compiler/simd/paths.h"

#include <llvm/ADT/BitVector.h>

#include "compiler/simd/thread_access.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {

using namespace llvm;

SmallVector<Instruction*> first_on_each_path(const BlockOrder& order, unsigned from, unsigned limit,
                                             InstructionTest test) {
  BitVector seen(order.end());
  SmallVector<unsigned> work = {from};
  SmallVector<Instruction*> firsts;
  while (!work.empty()) {
    unsigned position = work.pop_back_val();
    if (position == limit || position == order.end() || seen[position]) continue;
    seen.set(position);
    BasicBlock& block = *order.block(position);
    if (auto found = find_if(block, test); found != block.end()) {
      firsts.push_back(&*found);
      continue;
    }
    for (BasicBlock* successor : successors(&block)) work.push_back(order.position(successor));
  }
  return firsts;
}

bool reaches(const BlockOrder& order, unsigned from, InstructionTest wanted, InstructionTest stop) {
  auto ends_path = [&](Instruction& instruction) { return wanted(instruction) || (stop && stop(instruction)); };
  return any_of(first_on_each_path(order, from, order.end(), ends_path), [&](Instruction* i) { return wanted(*i); });
}

bool waits_for_members(Instruction& instruction) {
  auto primitive = primitive_of(&instruction);
  if (!primitive ||
      !is_contained({Primitive::SyncWarp, Primitive::Shuffle, Primitive::Ballot, Primitive::Match, Primitive::Reduce},
                    *primitive))
    return false;
  auto& call = cast<CallInst>(instruction);
  auto* members = dyn_cast<Instruction>(call.getArgOperand(call.arg_size() - 1));
  return !members || primitive_of(members) != Primitive::ActiveMask || members->getParent() != call.getParent();
}

bool is_product(Instruction& instruction) {
  return is_warp_call(&instruction) || primitive_of(&instruction) == Primitive::Multiply;
}

bool waits_for_others(Instruction& instruction) {
  return is_barrier(instruction) || waits_for_members(instruction) || is_product(instruction);
}

bool writes_memory(Instruction& instruction) {
  auto access = ThreadAccess::of(instruction);
  if (!access) return primitive_of(&instruction) == Primitive::UpdateMbarrier || is_thread_call(&instruction);
  return !access->is_load() && access->space() != Space::Local;
}

}  // namespace heddle::compiler::simd
