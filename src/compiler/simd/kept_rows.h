// A thread that walks the same row many times, as for the nearest of some centres, keeps a copy in local memory.
// That is interleaved with the other lanes', so the gang transposes its rows once and not on each walk.
#pragma once

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

struct Layout;

/// Says whether there were any such rows.
///
/// Requires: `normalize`, which must then run again.
/// Assumes: another thread writes the row only before something that orders memory, at which the copy is dropped, as it
/// is when the thread's own store lands in it. Anything else would be a race.
bool keep_rows(llvm::Function& kernel, const Layout& layout);

}  // namespace heddle::compiler::simd
