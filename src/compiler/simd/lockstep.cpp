#include "compiler/simd/lockstep.h"

#include <llvm/IR/InstIterator.h>

#include "abi/kernel_abi.h"
#include "compiler/simd/late_members.h"
#include "compiler/simd/leavers.h"
#include "compiler/simd/mbarrier_waits.h"
#include "compiler/simd/own_columns.h"
#include "compiler/simd/paths.h"
#include "compiler/simd/thread_access.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

bool is_poll(Instruction& instruction) { return primitive_of(&instruction) == Primitive::Poll; }

bool is_await(Instruction& instruction) { return primitive_of(&instruction) == Primitive::Await; }

bool has_effect(Instruction& instruction) {
  return writes_memory(instruction) || primitive_of(&instruction) == Primitive::Service;
}

/// Lanes that can only go on to a barrier, or leave, cannot be what a polling loop is waiting for.
bool may_release(const Plan& plan, unsigned waiting_at, const Loop* loop) {
  if (!reaches(plan.order, waiting_at, has_effect, is_barrier)) return false;
  if (!loop) return true;
  auto harmless = writes_that_cannot_release(plan, *loop);
  auto matters = [&](Instruction& instruction) { return has_effect(instruction) && !harmless.contains(&instruction); };
  return reaches(plan.order, waiting_at, matters, is_barrier);
}

}  // namespace

bool needs_engine_to_wait(Function& kernel) {
  return any_of(instructions(kernel), [](Instruction& instruction) {
    auto primitive = primitive_of(&instruction);
    if (primitive == Primitive::Await || primitive == Primitive::BarrierArrive) return true;
    if (!is_barrier(instruction)) return false;
    auto* number = dyn_cast<ConstantInt>(instruction.getOperand(0));
    auto* threads = dyn_cast<ConstantInt>(instruction.getOperand(1));
    return !threads || !threads->isZero() || (number && number->getZExtValue() >= abi::kNamedBarriers);
  });
}

bool needs_whole_warps(Function& kernel) {
  return needs_engine_to_wait(kernel) || any_of(instructions(kernel), [](Instruction& instruction) {
           auto primitive = primitive_of(&instruction);
           if (!primitive) return instruction.isVolatile() || is_warp_call(&instruction);
           auto& call = cast<CallInst>(instruction);
           if (primitive == Primitive::Special)
             return is_contained({Special::Lane, Special::Warp}, static_cast<Special>(constant_operand(call, 0)));
           if (primitive == Primitive::Service) return is_service(call, abi::Service::Printf);
           return call.isConvergent() && !is_barrier(call) && primitive != Primitive::Pause &&
                  primitive != Primitive::Yield;
         });
}

Status check_lockstep(const Plan& plan) {
  const BlockOrder& order = plan.order;
  for (unsigned position = 0; position < order.end(); position++) {
    BasicBlock& block = *order.block(position);
    for (unsigned other : plan.at(position).waiting) {
      auto meets_apart = [&](InstructionTest kind) {
        return any_of(block, kind) &&
               !first_on_each_path(order, other, order.meeting_point(position, other), kind).empty();
      };
      if (meets_apart(waits_for_members))
        return Status::error("lanes in different branches may meet at a warp operation");
      if (meets_apart(is_barrier)) return Status::error("lanes in different branches may meet at a barrier");
      if ((any_of(block, is_poll) && may_release(plan, other, order.loop(position))) ||
          (any_of(block, is_await) && may_end_mbarrier_wait(plan, position, other)))
        return Status::error("a loop may wait for another lane of its warp");
    }
    if (strands_leavers(plan, position))
      return Status::error("lanes may write memory and leave while others wait at a barrier");
  }
  if (may_have_late_members(plan))
    return Status::error("lanes that skip a warp operation or a barrier may come to meet the others later");
  return {};
}

bool barriers_are_convergent(const BlockOrder& order, PatternContext context) {
  context.across_gangs = true;
  context.layout = Layout();
  Plan plan(order, context);
  auto stops_all = [](Instruction& each) { return is_barrier(each) || primitive_of(&each) == Primitive::Yield; };
  for (unsigned position = 0; position < order.end(); position++)
    if (!plan.has_all_lanes(position) && any_of(*order.block(position), stops_all)) return false;
  return true;
}

}  // namespace heddle::compiler::simd
