#include "frontend/check/phases.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/GlobalVariable.h>

#include "frontend/check/origins.h"

namespace heddle::frontend::check {

using namespace llvm;

Phases::Phases(Function& function, ArrayRef<std::pair<Instruction*, Operation>> operations) {
  // Barriers cut blocks into pieces. The operations are in the function's order.
  DenseMap<const BasicBlock*, std::pair<unsigned, unsigned>> first_and_last;
  unsigned count = 0;
  const auto* next = operations.begin();
  for (BasicBlock& block : function) {
    unsigned first = count;
    for (; next != operations.end() && next->first->getParent() == &block; ++next) {
      pieces_[next->first] = count;
      if (next->second.site.event != CheckEvent::Barrier) continue;
      is_unknown_ |= !(next->second.site.flags & abi::kSiteAligned);
      ++count;
    }
    first_and_last[&block] = {first, count++};
  }
  phases_.grow(count);
  for (BasicBlock& block : function)
    for (BasicBlock* successor : successors(&block))
      phases_.join(first_and_last[&block].second, first_and_last[successor].first);
  phases_.compress();

  for (const auto& [instruction, operation] : operations) {
    // An asynchronous write goes on past barriers, and what is left to the instrumenter of PTX may be one.
    bool writes = operation.site.flags & abi::kSiteWrites;
    is_unknown_ |= operation.site.flags & abi::kSiteAsynchronous || (operation.is_left_to_ptx && writes);
    // The other blocks of a cluster are in phases of their own.
    is_unknown_ |= is_contained({CheckEvent::Transfer, CheckEvent::ClusterArrive}, operation.site.event);
    unsigned phase = phases_[pieces_[instruction]];
    if (operation.is_left_to_ptx) plain_uses_.insert({phase, nullptr});
    if (!operation.pointer) continue;
    for (Value* root : roots_of(operation.pointer)) {
      if (isa<Argument, AllocaInst>(root)) continue;
      // All arrays of dynamic shared memory are one.
      auto* variable = dyn_cast<GlobalVariable>(root);
      std::pair<unsigned, const Value*> use(phase, variable && !variable->isDeclaration() ? variable : nullptr);
      if (writes) writes_.insert(use);
      if (operation.site.event != CheckEvent::Update) plain_uses_.insert(use);
    }
  }
}

bool Phases::may_meet(const Uses& uses, const Instruction& access, const Value* variable) const {
  unsigned phase = phases_[pieces_.lookup(&access)];
  return is_unknown_ || uses.contains({phase, variable}) || uses.contains({phase, nullptr});
}

bool Phases::may_be_written_during(const Instruction& read, const Value* variable) const {
  return may_meet(writes_, read, variable);
}

bool Phases::may_be_used_plainly_during(const Instruction& update, const Value* variable) const {
  return may_meet(plain_uses_, update, variable);
}

}  // namespace heddle::frontend::check
