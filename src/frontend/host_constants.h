// Folds what g++ folds and LLVM does not, where host code is known to be slower for it.
#pragma once

namespace llvm {
class PassBuilder;
}

namespace heddle::frontend {

/// Computes `logl` and `log2l` of a positive constant. libstdc++'s `generate_canonical` has two such calls in each draw
/// of a random real number, and they take four fifths of its time.
///
/// Assumes: the program is for this machine's `long double`, and rounds to nearest, as LLVM's own folding does.
void fold_long_logarithms(llvm::PassBuilder& builder);

}  // namespace heddle::frontend
