// Thread IR: the LLVM IR of one CUDA thread, which lowering produces and both schedulers consume.
//
// - The kernel is `void()`. Other functions are internal and called directly: the address of a PTX function is a
//   module-wide constant, and an indirect call is a switch over those constants.
// - Values are scalars: integers of up to 128 bits, `half`, `float` and `double`. `ld.v4` is four loads. The only
//   structs are the results of `cmpxchg` and of functions.
// - An address is an `i64`. An access is a `load`, `store`, `atomicrmw` or `cmpxchg` through an `inttoptr` to the
//   address space of its `Space`. `.volatile` is `volatile`, and PTX's memory orders are LLVM's. Loads that cannot
//   change during a launch carry `!invariant.load`. Every function is `null_pointer_is_valid`.
// - An access's `align` is what a GPU demands of its address, so the first load of `ld.v4.f32` has 16.
//   `guard_alignment` turns that into a test and a mark, and leaves no `align` above the access's size.
// - An `atomicrmw fadd` of a float in `Space::Global` flushes subnormals (compiler/flushing_add.h).
// - Registers and the `.param` variables of calls are allocas that SROA removes. A `.local` variable is an alloca
//   in the entry block whose only use is `Primitive::LocalAddress`. So is PTX's `alloca`, in any block.
// - Nothing is undefined, poison or trapping for any operands, and a register starts as zero: a scheduler may compute
//   with the operands of inactive lanes. Accesses and primitives are the only side effects.
// - Whatever involves other threads or the runtime is a call to a `Primitive`.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <optional>

#include "abi/kernel_abi.h"

namespace llvm {
class CallInst;
class IRBuilderBase;
class Instruction;
class Value;
}  // namespace llvm

namespace heddle::compiler {

/// LLVM address spaces. Global, constant and local addresses equal their generic addresses.
enum class Space : unsigned {
  Generic = 10,  ///< Not 0, which is left to allocas and to the schedulers' real pointers.
  Global = 1,    ///< At `address + Launch::memory_offset`, like generic, constant and local memory.
  Shared = 3,    ///< From the block's shared memory. Only the low 32 bits count, signed, since peers lie on both sides.
  Constant = 4,
  Local = 5,
  Parameter = 6,  ///< An offset into `Launch::parameters`.
};

/// The operand of `Primitive::Special`. Each is constant for the life of a thread.
enum class Special : uint32_t {
  ThreadX,
  ThreadY,
  ThreadZ,
  BlockDimX,
  BlockDimY,
  BlockDimZ,
  BlockX,
  BlockY,
  BlockZ,
  GridDimX,
  GridDimY,
  GridDimZ,
  Lane,
  Warp,
  SmId,
  SmCount,
  DynamicSharedBytes,
  StackBytes,
  GridWorkspaceHigh,
  GridWorkspaceLow,
  ClusterDimX,
  ClusterDimY,
  ClusterDimZ,
  IsExplicitCluster,
};

/// Named metadata of a module that has an access at the scope of the system, which the host may take part in.
inline constexpr char kSystemScopeMetadata[] = "heddle.system_scope";

/// Named metadata of a module whose blocks wait for others of their cluster, or reach their shared memory.
inline constexpr char kSpansClusterMetadata[] = "heddle.spans_cluster";
/// Named metadata of a module whose arithmetic on floats flushes subnormals (compiler/flush_marks.h).
inline constexpr char kFlushingModeMetadata[] = "heddle.flushing_mode";
/// Marks the load that tests an mbarrier. If it is lost, a wait is still right, but as costly as any other.
inline constexpr char kMbarrierMetadata[] = "heddle.mbarrier";

/// The first operand of `Primitive::Reduce`.
enum class Reduction : uint32_t { Add, SignedMin, SignedMax, UnsignedMin, UnsignedMax, And, Or, Xor };

enum class Primitive {
#define HEDDLE_PRIMITIVE(name, spelling, signature, effect) name,
#include "compiler/primitives.def"
};

/// Calls `primitive`, declaring it in the module if need be. Missing trailing operands are zero.
llvm::CallInst* call_primitive(llvm::IRBuilderBase& builder, Primitive primitive,
                               llvm::ArrayRef<llvm::Value*> operands = {});

/// The primitive that `value` is a call to, if it is one.
std::optional<Primitive> primitive_of(const llvm::Value* value);

/// Whether `instruction` asks the runtime for one of these.
bool is_service(const llvm::Instruction& instruction, llvm::ArrayRef<abi::Service> services);

/// The value of an operand that `primitives.def` says is a constant.
uint64_t constant_operand(const llvm::CallInst& call, unsigned index);

}  // namespace heddle::compiler
