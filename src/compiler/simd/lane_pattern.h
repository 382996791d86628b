// How a value differs between the lanes of a gang.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>

#include "compiler/simd/layout.h"

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace heddle::compiler::simd {

///   Uniform   one scalar for the gang             blockIdx.x, a loop counter
///   Affine    a scalar base for each segment,     threadIdx.x (stride 1), &a[i] (stride 4),
///             plus `stride` for each lane         threadIdx.y in a warp of two rows (stride 0)
///   Varying   a vector                            a[i]
struct LanePattern {
  enum Kind : uint8_t { Uniform, Affine, Varying };

  Kind kind = Varying;
  uint8_t zeros = 0;  ///< Low bits known to be zero in the scalar, or in each base.
  /// If not 0, the value is affine only while a test at run time shows that it did not wrap, meet a clamp or
  /// cross a multiple of a divisor, and is this many operations away from values that need no test.
  uint8_t guard_depth = 0;
  int64_t stride = 0;

  static LanePattern uniform(unsigned zeros = 0) { return {Uniform, static_cast<uint8_t>(zeros)}; }
  static LanePattern varying() { return {}; }

  bool is_uniform() const { return kind == Uniform; }
  bool is_varying() const { return kind == Varying; }
  bool is_guarded() const { return guard_depth != 0; }
  /// The same throughout each segment.
  bool is_flat() const { return kind != Varying && stride == 0 && !is_guarded(); }
  bool operator==(const LanePattern&) const = default;
};

/// What the patterns of a kernel's leaves depend on.
struct PatternContext {
  Layout layout;
  int64_t frame_bytes = 0;  ///< The distance between two threads' local memory.
  /// Uniform then means the same for a whole batch of blocks, at whatever time a thread asks.
  bool across_gangs = false;
  bool batched = false;
};

using PatternLookup = llvm::function_ref<LanePattern(const llvm::Value*)>;

LanePattern constant_pattern(const llvm::Value& constant);
/// The pattern of anything but a phi, given its operands' patterns.
///
/// Ensures: it holds in the active lanes for any operands, or else is guarded. Of the program's promises it takes only
/// `or disjoint` and `zext nneg`, which LLVM has proved. A load from one address is uniform, since a gang makes it
/// once.
LanePattern infer_pattern(llvm::Instruction& instruction, PatternLookup pattern_of, const PatternContext& context);
/// The pattern of a value that is `a` in the whole gang or `b` in the whole gang.
LanePattern either(LanePattern a, LanePattern b);
/// The same for a loop's counter, which may also be guarded: its guard then goes round the loop with it.
LanePattern either_trip(LanePattern a, LanePattern b);
/// Whether the affine `instruction`, whose first operand has pattern `operand`, keeps its stride only if that operand
/// does not wrap within a segment.
bool needs_wrap_test(const llvm::Instruction& instruction, LanePattern operand, const Layout& layout);
/// An `add`, or an `or` of values with no bit in common.
bool is_addition(const llvm::Value* value);
/// The arm of a `select` that an affine result takes its stride from, if the two differ.
std::optional<unsigned> usual_arm(const llvm::Instruction& select, PatternLookup pattern_of);
bool is_sign_extension(const llvm::Value* value);

}  // namespace heddle::compiler::simd
