// Keeps a pair of 16-bit numbers in one register.
#pragma once

namespace llvm {
class Module;
}

namespace heddle::frontend {

/// LLVM splits a `half2` variable into its fields if either is ever set alone. A loop then takes the pair apart and
/// puts it together around each instruction:
///   x = phi(.., low(sum));  y = phi(.., high(sum));  sum = add(join(x, y), ..)     pair = phi(.., sum);  sum =
///   add(pair, ..)
///
/// Assumes nothing. A field that is never set is frozen, so that it does not spoil the other.
void keep_pairs_whole(llvm::Module& module);

}  // namespace heddle::frontend
