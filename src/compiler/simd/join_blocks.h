// Lets one gang reach across narrow neighbouring blocks, so that it covers one long run of memory and not several
// short rows.
#pragma once

#include <array>
#include <cstdint>

namespace llvm {
class Function;
}

namespace heddle::compiler::simd {

/// Whether the kernel cannot tell one block from the next along x: its threads share nothing, and know their place only
/// as `blockIdx.x * blockDim.x + threadIdx.x`. That sum stays right when `threadIdx.x` counts on past a block's end.
///
/// Assumes: blocks do not wait for each other, as any kernel with a poll or a pause is refused. Every use of either
/// index must end in that sum, since LLVM may have folded others with the range of `threadIdx.x`.
bool can_join_blocks(llvm::Function& kernel, std::array<uint32_t, 3> block);

/// In blocks of one thread, `threadIdx.x` has been folded away. This adds it to `blockIdx.x` again.
void restore_thread_index(llvm::Function& kernel);

}  // namespace heddle::compiler::simd
