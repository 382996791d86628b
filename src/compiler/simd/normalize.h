// Brings thread IR into the few forms that the rest of the SIMD scheduler knows.
#pragma once

#include "support/status.h"

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

/// Ensures: the control flow is reducible, has two-way branches only, and its loops are in simplified and LCSSA form.
/// The only pointers are allocas and one `inttoptr` for each access. The only struct is a `cmpxchg`, of which only
/// the old value is used. No operation but a division can trap or give poison on an inactive lane's operands.
/// Fails, saying why, on what has no vector form, such as stack allocation at run time.
Status normalize(llvm::Function& kernel);

}  // namespace heddle::compiler::simd
