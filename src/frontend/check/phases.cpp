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
    if (!(operation.site.flags & abi::kSiteWrites)) continue;
    for (Value* root : roots_of(operation.pointer)) {
      if (isa<Argument, AllocaInst>(root)) continue;
      // All arrays of dynamic shared memory are one.
      auto* variable = dyn_cast<GlobalVariable>(root);
      writes_.insert({phases_[pieces_[instruction]], variable && !variable->isDeclaration() ? variable : nullptr});
    }
  }
}

bool Phases::may_be_written_during(const Instruction& read, const Value* variable) const {
  unsigned phase = phases_[pieces_.lookup(&read)];
  return is_unknown_ || writes_.contains({phase, variable}) || writes_.contains({phase, nullptr});
}

}  // namespace heddle::frontend::check
