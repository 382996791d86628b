// LLVM turns two accesses in the arms of a branch into one, at a chosen address. For a gang that is a gather, where
// the two were masked vector accesses. This undoes it:
//
//   x = *(v[i] > 0 ? &f[i - 1] : &f[i + 1]);      =>      if (v[i] > 0) x = f[i - 1]; else x = f[i + 1];
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

struct Layout;

/// Says whether there were any. Requires: `normalize`, which must then run again.
/// Assumes nothing: each thread makes the access that it made before.
bool split_choices(llvm::Function& kernel, const Layout& layout);

}  // namespace heddle::compiler::simd
