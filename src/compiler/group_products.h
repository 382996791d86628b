// Hands `mma`s to the engine, and those that share operands together, since laying those out is most of one's work.
#pragma once

#include "compiler/options.h"

namespace llvm {
class Module;
}

namespace heddle::compiler {

///   c0 = mma(a0, b0, c0);  c1 = mma(a1, b0, c1);          {c0, c2, c1, c3} =
///   c2 = mma(a0, b1, c2);  c3 = mma(a1, b1, c3);              multiply({a0, a1}, {b0, b1}, {c0, c2, c1, c3});
///
/// Assumes: a product may be put off, within its block, until its result is needed. It depends only on registers.
/// Ensures: no function with `kProductAttribute` is left.
void group_products(llvm::Module& module, const Options& options);

}  // namespace heddle::compiler
