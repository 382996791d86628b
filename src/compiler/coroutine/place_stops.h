// Where a fiber must stop so that its warp seems to run in lockstep.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>

namespace llvm {
class Instruction;
class Module;
}  // namespace llvm

namespace heddle::compiler {

/// Values of `abi::Position::index`, which rise along every path of a function except a loop's back edge.
struct Stops {
  /// Convergent primitives, and calls of functions that have stops.
  llvm::DenseMap<const llvm::Instruction*, uint32_t> at;
  /// Instructions that a lane may reach only after the lanes behind it have caught up: each volatile access and what
  /// follows it, each fence and each atomic that could open a lock, the first access after a branch that has stops, and
  /// the end of each trip of a loop that has stops.
  llvm::DenseMap<const llvm::Instruction*, uint32_t> before;
};

/// Assumes: a program can tell lockstep from any other order only at these places. `keep_abreast` adds those at which
/// lanes pass plain values through shared memory; through global memory, a lane sees only the stores of the lanes
/// before it.
Stops place_stops(llvm::Module& module);

}  // namespace heddle::compiler
