// Finds the accesses to shared memory that cannot race, because barriers part them from all that they conflict with.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/IntEqClasses.h>

#include "frontend/check/operations.h"

namespace heddle::frontend::check {

/// A *phase* is a part of a kernel that control can move within, in either direction, without passing `__syncthreads`.
/// Threads of a block that run at the same time are in the same phase.
class Phases {
 public:
  Phases(llvm::Function& function, llvm::ArrayRef<std::pair<llvm::Instruction*, Operation>> operations);

  /// Whether a thread may write a shared variable while another makes `read`, which is one of the operations.
  bool may_be_written_during(const llvm::Instruction& read, const llvm::Value* variable) const;
  /// The same for any access but an atomic update.
  bool may_be_used_plainly_during(const llvm::Instruction& update, const llvm::Value* variable) const;

 private:
  /// By phase and variable. Null stands for any variable.
  using Uses = llvm::DenseSet<std::pair<unsigned, const llvm::Value*>>;

  bool may_meet(const Uses& uses, const llvm::Instruction& access, const llvm::Value* variable) const;

  llvm::IntEqClasses phases_;
  llvm::DenseMap<const llvm::Instruction*, unsigned> pieces_;
  Uses writes_, plain_uses_;
  bool is_unknown_ = false;
};

}  // namespace heddle::frontend::check
