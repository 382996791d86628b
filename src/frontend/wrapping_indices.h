// Indices that wrap before they are widened.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// As it makes PTX, LLVM's SeparateConstOffsetFromGEP moves constants out of indices. It takes the index of an access
/// that is in bounds to be positive, and so takes a sum not to wrap:
///   middle[(signed char)(x + 10)]    would become (middle + 10)[(signed char)x], which is 256 off for x = 125
///
/// This hides such sums from it, behind a `freeze`. It must be the last step before code generation, since InstCombine
/// removes those. A 32-bit sum with a constant below 2^24 is left: it wraps only to about -2^31, where no array
/// reaches.
void hide_wrapping_indices(llvm::Module& module);

}  // namespace heddle::frontend
