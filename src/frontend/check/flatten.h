#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "frontend/check/places.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace heddle::frontend::check {

/// Inlines `functions` wherever it can and turns scalar variables into values, so that a pointer can be followed to its
/// origin. Copies and fills of memory that other threads can see become loads and stores. What that would erase of
/// the user's code is marked first (source_marks.h).
///
/// Ensures: each access to such memory that the source makes is still made, and no other.
void flatten(llvm::Module& module, llvm::ArrayRef<llvm::Function*> functions, Places& places);

}  // namespace heddle::frontend::check
