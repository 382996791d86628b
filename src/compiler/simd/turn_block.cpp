#include "compiler/simd/turn_block.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/simd/choose_layout.h"
#include "compiler/simd/lockstep.h"
#include "compiler/simd/widen_accesses.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// A turned kernel must be estimated at under this share of the time. The estimate does not know that neighbouring
/// blocks then lie far apart, nor that a walk along a row is cheaper than a gather.
constexpr double kClearGain = 0.6;
/// A shorter row fills no register.
constexpr uint32_t kShortestRow = 4;

Special along(Special x, unsigned axis) { return static_cast<Special>(static_cast<unsigned>(x) + axis); }

void swap_uses(Function& kernel, Special one, Special other) {
  for (Instruction& instruction : instructions(kernel)) {
    bool is_one = is_special(&instruction, one);
    if (is_one || is_special(&instruction, other))
      instruction.setOperand(0, ConstantInt::get(instruction.getType(), static_cast<unsigned>(is_one ? other : one)));
  }
}

/// It is its own inverse.
void swap_axes(Function& kernel, unsigned axis, Options& options) {
  std::swap(options.block[0], options.block[axis]);
  swap_uses(kernel, Special::ThreadX, along(Special::ThreadX, axis));
}

bool may_turn_grid(Function& kernel, unsigned axis) {
  auto is_watchful = [](Instruction& each) {
    return each.isAtomic() || each.isVolatile() || primitive_of(&each) == Primitive::Poll ||
           primitive_of(&each) == Primitive::Pause;
  };
  return none_of(instructions(kernel), is_watchful) && !kernel.getParent()->getNamedMetadata(kSpansClusterMetadata) &&
         any_of(instructions(kernel),
                [&](Instruction& each) { return is_special(&each, along(Special::BlockX, axis)); });
}

bool gathers(const BlockOrder& order, const Options& options) {
  Layout layout{.width = kShortestRow, .segment = kShortestRow, .block = options.block};
  layout.row = alignTo(options.block[0], kShortestRow);
  Plan plan(order, {layout});
  return options.block[0] < kShortestRow ||
         any_of(
             instructions(order.block(0)->getParent()),
             [&](Instruction& each) {
               auto access = ThreadAccess::of(each);
               return access && access->space() == Space::Global && !is_dense(plan.pattern(access->address()), *access);
             });
}

}  // namespace

Turn turn_block(Function& kernel, const Options& options) {
  Options turned = options;
  Layout shape{.block = options.block};
  if (shape.threads() == 0 || shape.is_1d()) return {options.block};
  if (needs_whole_warps(kernel) ||
      any_of(instructions(kernel), [](Instruction& each) { return primitive_of(&each) == Primitive::Service; })) {
    if (options.block[0] == 1) swap_axes(kernel, options.block[1] > 1 ? 1 : 2, turned);
    return {turned.block};
  }

  BlockOrder order(kernel);
  if (!gathers(order, options)) return {options.block};
  unsigned best = 0;
  double least = kClearGain * estimate_cost(order, options);
  for (unsigned axis : {1, 2}) {
    if (options.block[axis] < kShortestRow) continue;
    swap_axes(kernel, axis, turned);
    if (double cost = estimate_cost(order, turned); cost < least) least = cost, best = axis;
    swap_axes(kernel, axis, turned);
  }
  if (best == 0) return {options.block};
  swap_axes(kernel, best, turned);
  if (!may_turn_grid(kernel, best)) return {turned.block};
  swap_uses(kernel, Special::BlockX, along(Special::BlockX, best));
  return {turned.block, best};
}

}  // namespace heddle::compiler::simd
