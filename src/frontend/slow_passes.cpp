#include "frontend/slow_passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

namespace heddle::frontend {
namespace {

/// Not tuned: well under the chain that was slow.
constexpr int kMostIntegerOperations = 600;
/// With 2,000 blocks, value numbering took four fifths of the build.
constexpr size_t kMostBlocks = 1000;

}  // namespace

SlowPassGate::SlowPassGate(llvm::Module& module) : context_(module.getContext()), earlier_(context_.getOptPassGate()) {
  auto is_integer_operation = [](llvm::Instruction& each) {
    return llvm::isa<llvm::BinaryOperator>(each) && each.getType()->isIntegerTy();
  };
  for (llvm::Function& function : module) {
    auto skip = [&](const char* pass) { skipped_.insert((pass + (" function (" + function.getName()) + ")").str()); };
    if (llvm::count_if(llvm::instructions(function), is_integer_operation) > kMostIntegerOperations)
      for (const char* pass : {"slsr", "nary-reassociate"}) skip(pass);
    if (function.size() > kMostBlocks) skip("gvn");
  }
  context_.setOptPassGate(*this);
}

bool SlowPassGate::shouldRunPass(llvm::StringRef pass, llvm::StringRef subject) const {
  return !skipped_.contains((pass + " " + subject).str());
}

}  // namespace heddle::frontend
