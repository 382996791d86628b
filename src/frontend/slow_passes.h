// Keeps passes of LLVM's code generator away from the functions on which they would not end.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>

namespace heddle::frontend {

/// While it lives, straight-line strength reduction and n-ary reassociation skip functions with a great deal of integer
/// arithmetic, such as an unrolled hash. For each operation they study all those that it was made from, and were seen
/// to run for minutes on a chain of 1,800. They only save a few additions in addresses, which later compilers find
/// again.
///
/// Value numbering skips functions with a great many blocks, such as a long unrolled loop with a branch, since for each
/// load it searches the blocks before. The optimiser has run it already.
class SlowPassGate final : public llvm::OptPassGate {
 public:
  explicit SlowPassGate(llvm::Module& module);
  SlowPassGate(const SlowPassGate&) = delete;
  ~SlowPassGate() override { context_.setOptPassGate(earlier_); }

  bool isEnabled() const override { return !skipped_.empty(); }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef subject) const override;

 private:
  llvm::LLVMContext& context_;
  llvm::OptPassGate& earlier_;
  llvm::StringSet<> skipped_;  ///< Each is a pass and a function, as the pass manager describes them.
};

}  // namespace heddle::frontend
