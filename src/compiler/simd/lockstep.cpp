#include "compiler/simd/lockstep.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/IR/InstIterator.h>

#include "abi/kernel_abi.h"
#include "compiler/simd/own_columns.h"
#include "compiler/simd/thread_access.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;
using Test = function_ref<bool(Instruction&)>;

/// A warp operation that waits for lanes other than those already running with it.
bool waits_for_members(Instruction& instruction) {
  auto primitive = primitive_of(&instruction);
  if (!primitive ||
      !is_contained({Primitive::SyncWarp, Primitive::Shuffle, Primitive::Ballot, Primitive::Match, Primitive::Reduce},
                    *primitive))
    return false;
  auto& call = cast<CallInst>(instruction);
  auto* members = dyn_cast<Instruction>(call.getArgOperand(call.arg_size() - 1));
  return !members || primitive_of(members) != Primitive::ActiveMask || members->getParent() != call.getParent();
}

bool is_poll(Instruction& instruction) { return primitive_of(&instruction) == Primitive::Poll; }

bool writes_memory(Instruction& instruction) {
  auto access = ThreadAccess::of(instruction);
  return access ? !access->is_load() && access->space() != Space::Local
                : primitive_of(&instruction) == Primitive::Service;
}

bool writes_shared(Instruction& instruction) {
  auto access = ThreadAccess::of(instruction);
  return access && !access->is_load() && access->space() == Space::Shared;
}

/// Whether a thread that starts at block `from` can do something `wanted` before it reaches block `limit` or does
/// something that is a `stop`.
bool reaches(const BlockOrder& order, unsigned from, unsigned limit, Test wanted, Test stop) {
  BitVector seen(order.end());
  SmallVector<unsigned> work = {from};
  while (!work.empty()) {
    unsigned position = work.pop_back_val();
    if (position == limit || position == order.end() || seen[position]) continue;
    seen.set(position);
    BasicBlock& block = *order.block(position);
    auto found = find_if(block, [&](Instruction& i) { return wanted(i) || stop(i); });
    if (found != block.end() && wanted(*found)) return true;
    if (found != block.end()) continue;
    for (BasicBlock* successor : successors(&block)) work.push_back(order.position(successor));
  }
  return false;
}

/// Lanes that can only go on to a barrier, or leave, cannot be what a polling loop is waiting for.
bool may_release(const Plan& plan, unsigned waiting_at, const Loop* loop) {
  const BlockOrder& order = plan.order;
  if (!reaches(order, waiting_at, order.end(), writes_memory, is_barrier)) return false;
  if (!loop) return true;
  auto harmless = writes_that_cannot_release(plan, *loop);
  auto matters = [&](Instruction& instruction) {
    return writes_memory(instruction) && !harmless.contains(&instruction);
  };
  return reaches(order, waiting_at, order.end(), matters, is_barrier);
}

}  // namespace

bool needs_whole_warps(Function& kernel) {
  return any_of(instructions(kernel), [](Instruction& instruction) {
    auto primitive = primitive_of(&instruction);
    if (!primitive) return instruction.isVolatile() || is_warp_call(&instruction);
    auto& call = cast<CallInst>(instruction);
    if (primitive == Primitive::Special)
      return is_contained({Special::Lane, Special::Warp}, static_cast<Special>(constant_operand(call, 0)));
    if (primitive == Primitive::Service)
      return static_cast<abi::Service>(constant_operand(call, 0)) == abi::Service::Printf;
    return call.isConvergent() && !is_barrier(call);
  });
}

Status check_lockstep(const Plan& plan) {
  const BlockOrder& order = plan.order;
  auto never = [](Instruction&) { return false; };
  for (unsigned position = 0; position < order.end(); position++) {
    BasicBlock& block = *order.block(position);
    for (unsigned other : plan.at(position).waiting) {
      auto meets_apart = [&](Test kind) {
        return any_of(block, kind) && reaches(order, other, order.meeting_point(position, other), kind, never);
      };
      if (meets_apart(waits_for_members))
        return Status::error("lanes in different branches may meet at a warp operation");
      if (meets_apart(is_barrier)) return Status::error("lanes in different branches may meet at a barrier");
      if (any_of(block, is_poll) && may_release(plan, other, order.loop(position)))
        return Status::error("a loop may wait for another lane of its warp");
      if (any_of(block, is_barrier) && !reaches(order, other, order.end(), is_barrier, never) &&
          reaches(order, other, order.end(), writes_shared, never))
        return Status::error("lanes may write shared memory and leave while others wait at a barrier");
    }
  }
  return {};
}

bool barriers_are_convergent(const BlockOrder& order, PatternContext context) {
  context.across_gangs = true;
  context.layout = Layout();
  Plan plan(order, context);
  for (unsigned position = 0; position < order.end(); position++)
    if (!plan.has_all_lanes(position) && any_of(*order.block(position), is_barrier)) return false;
  return true;
}

}  // namespace heddle::compiler::simd
