#include "compiler/inline_calls.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/lower/lower.h"
#include "compiler/thread_ir.h"
#include "compiler/warp_function.h"

namespace heddle::compiler {
namespace {

/// A chain of functions that each call the next twice doubles at every level, so copies stop at this many
/// instructions over the whole module.
constexpr size_t kCopyBudget = 300'000;
/// Half of it may go to a single caller, and what is left to that caller's callers.
constexpr size_t kLargestGrowth = kCopyBudget / 2;

class Inliner {
 public:
  void run(llvm::Function& kernel) {
    std::vector<llvm::Function*> callees_first;
    {
      llvm::CallGraph graph(*kernel.getParent());
      for (auto component = llvm::scc_begin(graph[&kernel]); !component.isAtEnd(); ++component) {
        for (llvm::CallGraphNode* node : *component) {
          llvm::Function* function = node->getFunction();
          if (!function || function->isDeclaration() || is_warp_function(function)) continue;
          callees_first.push_back(function);
          if (component.hasCycle()) recursive_.insert(function);
        }
      }
    }
    for (llvm::Function* function : callees_first) inline_into(*function);
  }

 private:
  void inline_into(llvm::Function& caller) {
    llvm::SmallVector<llvm::CallInst*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(caller))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && sizes_.contains(call->getCalledFunction()))
        calls.push_back(call);

    size_t growth = 0;
    // Inlining splits the call's block, which moves the instructions after the call: last first keeps that linear.
    for (llvm::CallInst* call : llvm::reverse(calls)) {
      llvm::Function* callee = call->getCalledFunction();
      size_t cost = callee->hasOneUse() ? 0 : sizes_[callee];
      if (cost > 0 && (copied_ + cost > kCopyBudget || growth + cost > kLargestGrowth)) continue;
      llvm::InlineFunctionInfo info;
      if (!llvm::InlineFunction(*call, info, false, nullptr, false).isSuccess()) continue;
      copied_ += cost;
      growth += cost;
      if (callee->use_empty()) {
        sizes_.erase(callee);
        callee->eraseFromParent();
      }
    }
    if (!recursive_.contains(&caller)) sizes_[&caller] = caller.getInstructionCount();
  }

  llvm::SmallPtrSet<llvm::Function*, 8> recursive_;
  llvm::DenseMap<llvm::Function*, size_t> sizes_;  ///< Of the finished functions that may be inlined.
  size_t copied_ = 0;
};

void return_instead_of_exiting(llvm::Function& kernel) {
  for (llvm::BasicBlock& block : kernel) {
    llvm::Instruction* end = block.getTerminator();
    llvm::Instruction* exit = end->getPrevNode();
    if (!llvm::isa<llvm::UnreachableInst>(end) || !exit || primitive_of(exit) != Primitive::Exit) continue;
    llvm::IRBuilder<>(exit).CreateRetVoid();
    exit->eraseFromParent();
    end->eraseFromParent();
  }
}

}  // namespace

void inline_calls(llvm::Module& module, const Options&) {
  llvm::Function& kernel = *module.getFunction(kKernelFunction);
  Inliner().run(kernel);
  return_instead_of_exiting(kernel);
}

}  // namespace heddle::compiler
