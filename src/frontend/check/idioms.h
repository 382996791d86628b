// Recognises what a function's accesses and barriers are for: flags, locks, peeks and the like.
#pragma once

#include "frontend/check/operations.h"

namespace heddle::frontend::check {

using ListedOperations = std::vector<std::pair<llvm::Instruction*, Operation>>;

/// Gives the operations, which are in the function's order, the flags that say so. A strong read whose value decides
/// nothing tells its thread nothing of other threads, and does not get `kSiteDecides`.
void recognise_idioms(llvm::Function& function, ListedOperations& operations);

/// Gives each barrier its nesting and, in a kernel that has all its code, the writes after them all `kSiteFinishes`.
void rate_barriers(llvm::Function& function, ListedOperations& operations, bool is_whole_kernel);

}  // namespace heddle::frontend::check
