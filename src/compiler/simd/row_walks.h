// A thread that walks a row of its own makes its gang gather on each trip.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

struct Layout;

/// Unrolls such loops, so that four trips' loads become one record (records.h). Says whether there were any.
///
///   for (k = 0; k < n; k++)              for (k = 0; k + 4 <= n; k += 4) { v = four at a[i * n + k]; sum += ... }
///     sum += a[i * n + k];         =>    for (; k < n; k++) sum += a[i * n + k];
///
/// Requires: `normalize`, which must then run again. Assumes nothing: the trips keep their order, and so do their sums.
bool unroll_row_walks(llvm::Function& kernel, const Layout& layout);

}  // namespace heddle::compiler::simd
