// Finds the reads of shared memory that cannot race, because barriers part them from every write.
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

 private:
  llvm::IntEqClasses phases_;
  llvm::DenseMap<const llvm::Instruction*, unsigned> pieces_;
  llvm::DenseSet<std::pair<unsigned, const llvm::Value*>> writes_;  ///< Null stands for any variable.
  bool is_unknown_ = false;
};

}  // namespace heddle::frontend::check
