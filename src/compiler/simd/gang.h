// The kernel as one gang runs it: what `widen` makes, and `build_sweeps` turns into the entry point.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler/simd/deferred_update.h"
#include "compiler/simd/lanes.h"
#include "compiler/simd/layout.h"

namespace heddle::compiler::simd {

/// The arguments of a gang's function. Those before `BlockX` are pointers, and the rest are `i32`.
enum class GangArgument : unsigned {
  Worker,
  Launch,
  Parameters,
  Memory,  ///< Where the bytes of generic address 0 would lie.
  Shared,
  Frames,  ///< The local memory of the gang's lanes.
  Saved,   ///< What the gang keeps while it is suspended.
  Tally,   ///< The block's counter for `BarrierCount`.
  BlockX,
  BlockY,
  BlockZ,
  Line,  ///< The gang's index in its block is `Line * columns + Column`.
  Column,
  ThreadsLeft,  ///< Where blocks are joined: the threads from the gang's first to the end of the batch's row.
  Count,
};

llvm::SmallVector<llvm::Type*> gang_argument_types(llvm::LLVMContext& context);

/// The gangs side by side in a row of the block, or 0 if the block is 1-D and its size is not known.
inline unsigned columns(const Layout& layout) {
  if (layout.is_1d()) return layout.gangs();
  return layout.row != 0 && layout.row % layout.width == 0 ? layout.row / layout.width : 1;
}

/// Why a gang lets others run.
enum class Suspension : uint32_t {
  Yield,    ///< Only for speed. It goes on when the others have come as far.
  Poll,     ///< It goes on when all others have had a turn.
  Barrier,  ///< It goes on when all others are at a barrier or have left.
};

void emit_suspension(LaneBuilder& builder, Suspension why);
std::optional<Suspension> suspension_of(const llvm::Instruction& instruction);

/// An access at which each block takes the next run of an array. See prefetches.h.
struct Stream {
  llvm::AllocaInst* end;  ///< Of what the latest gang took.
  int64_t block_bytes;
  bool is_load;
};

struct Gang {
  llvm::Function* function;
  llvm::SmallVector<DeferredUpdate> deferred;
  llvm::SmallVector<Stream> streams;
  bool gains_alone = false;  ///< It has updates that take no lock if `abi::Worker::is_alone`.

  // Of a function that the kernel calls (widen_calls.h).
  bool is_callee = false;
  llvm::AllocaInst* own_frames = nullptr;
  llvm::SmallVector<llvm::AllocaInst*> results;

  llvm::Value* argument(GangArgument which) const { return function->getArg(static_cast<unsigned>(which)); }
};

/// Loads a field of `abi::Launch` or `abi::Worker`, which is constant while the kernel runs.
llvm::LoadInst* load_field(LaneBuilder& builder, llvm::Type* type, llvm::Value* object, size_t offset);

/// Calls a function of `abi::Worker`, with the worker ahead of `operands`.
llvm::Value* call_worker(LaneBuilder& builder, const Gang& gang, size_t offset, Values operands,
                         llvm::Type* result = nullptr);

/// Kinds of memory that cannot overlap. Generic memory may be global, shared or a frame.
enum class Memory { Generic, Global, Shared, Frame, Saved };
/// Tells LLVM which memory `access` touches, and returns it.
llvm::Instruction* tag(llvm::Instruction* access, Memory memory);

}  // namespace heddle::compiler::simd
