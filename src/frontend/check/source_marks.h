// Notes what only the source's own form shows, as calls that survive until the function is instrumented. Turning
// variables into values erases all of it: a row's bounds, a variable with no value, and an access that is sure to miss.
#pragma once

#include "frontend/check/operations.h"
#include "frontend/check/places.h"

namespace heddle::frontend::check {

/// Marks each index into a row or a member by which an element is accessed. `tile[y][x]` has one for `x`, and neither
/// `&tile[y][x]` nor `(&tile[0][0])[i]` has any.
///
/// Requires, as the next does: the function is as clang made it.
void mark_indices(llvm::Function& function, Places& places);

/// Stores a mark in each variable that the user declares. A value that still comes from one was never set.
void mark_unset_locals(llvm::Function& function, Places& places);

/// Replaces each access that lies outside its local variable by a constant offset, or outside that variable's scope.
///
/// Requires: the user's functions are inlined and pointers are values, but arrays are still whole.
void mark_local_faults(llvm::Function& function, Places& places);

/// The event that a mark stands for: `IndexFault`, `Declare`, `LocalFault` or `Dangling`. Its operands are the call's.
std::optional<Operation> operation_of_mark(llvm::CallInst& call);

}  // namespace heddle::frontend::check
