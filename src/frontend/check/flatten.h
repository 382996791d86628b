#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::frontend::check {

/// Inlines `functions` wherever it can and turns scalar variables into values, so that a pointer can be followed to its
/// origin. Copies and fills of memory that other threads can see become loads and stores.
///
/// Ensures: each access to such memory that the source makes is still made, and no other.
void flatten(llvm::Module& module, llvm::ArrayRef<llvm::Function*> functions);

}  // namespace heddle::frontend::check
