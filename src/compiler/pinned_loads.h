// Keeps loads through the read-only path where the program has them.
#pragma once

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace heddle::compiler {

/// `__ldg` and `ld.global.nc` are loads with `!invariant.load`, which LLVM may sink past any store or barrier. A GPU
/// makes them early and never late, so kernels that overwrite their input work there. While this lives, such loads
/// carry `!nontemporal` instead, which LLVM's passes keep and ignore.
class PinnedLoads {
 public:
  explicit PinnedLoads(llvm::Module& module) : module_(module) { relabel(kReadOnly, kInert); }
  PinnedLoads(const PinnedLoads&) = delete;
  ~PinnedLoads() { relabel(kInert, kReadOnly); }

 private:
  static constexpr unsigned kReadOnly = llvm::LLVMContext::MD_invariant_load;
  static constexpr unsigned kInert = llvm::LLVMContext::MD_nontemporal;
  static constexpr unsigned kGlobalSpace = 1;  ///< In clang's IR and in thread IR.

  void relabel(unsigned from, unsigned to) {
    for (llvm::Function& function : module_)
      for (llvm::Instruction& instruction : llvm::instructions(function)) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (!load || load->getPointerAddressSpace() != kGlobalSpace || !load->hasMetadata(from)) continue;
        load->setMetadata(to, load->getMetadata(from));
        load->setMetadata(from, nullptr);
      }
  }

  llvm::Module& module_;
};

}  // namespace heddle::compiler
