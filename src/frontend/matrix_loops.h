#pragma once

namespace llvm {
class PassBuilder;
}

namespace heddle::frontend {

/// Keeps a loop from being unrolled, whatever its pragma says, if it has a barrier and would grow to more than a few
/// hundred tensor-core products. That is the main loop of a matrix product: a GPU gains nothing from its copies, and
/// on a CPU each product takes milliseconds to compile.
///
/// Assumes nothing: it only withholds an optimization.
void keep_long_matrix_loops(llvm::PassBuilder& builder);

}  // namespace heddle::frontend
