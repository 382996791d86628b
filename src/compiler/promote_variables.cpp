#include "compiler/promote_variables.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

namespace heddle::compiler {
namespace {

using namespace llvm;

/// With fewer, `mem2reg` is as fast on the branches of bench/compile_time.py.
constexpr size_t kManyBlocks = 300;

bool is_loaded_and_stored_whole(const AllocaInst& variable) {
  return isAllocaPromotable(&variable) && all_of(variable.users(), IsaPred<LoadInst, StoreInst>);
}

}  // namespace

void promote_variables_if_large(Function& function) {
  if (function.size() < kManyBlocks) return;
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && is_loaded_and_stored_whole(*variable))
      variables.push_back(variable);
  for (AllocaInst* variable : variables) {
    SmallVector<Instruction*> accesses;
    for (User* user : variable->users()) accesses.push_back(cast<Instruction>(user));
    SSAUpdater updater;
    LoadAndStorePromoter(SmallVector<const Instruction*>(accesses.begin(), accesses.end()), updater).run(accesses);
    variable->eraseFromParent();
  }
}

}  // namespace heddle::compiler
