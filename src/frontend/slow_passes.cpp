#include "frontend/slow_passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace heddle::frontend {
namespace {

/// Not tuned: well under the chain that was slow.
constexpr int kMostIntegerOperations = 600;

}  // namespace

SlowPassGate::SlowPassGate(llvm::Module& module) : context_(module.getContext()), earlier_(context_.getOptPassGate()) {
  auto is_integer_operation = [](llvm::Instruction& each) {
    return llvm::isa<llvm::BinaryOperator>(each) && each.getType()->isIntegerTy();
  };
  for (llvm::Function& function : module)
    if (llvm::count_if(llvm::instructions(function), is_integer_operation) > kMostIntegerOperations)
      skipped_.insert(("function (" + function.getName() + ")").str());
  context_.setOptPassGate(*this);
}

bool SlowPassGate::shouldRunPass(llvm::StringRef pass, llvm::StringRef subject) const {
  return (pass != "slsr" && pass != "nary-reassociate") || !skipped_.contains(subject);
}

}  // namespace heddle::frontend
