//   int best(unsigned at, int depth) {           <16 x int> best(mask, <16 x unsigned> at, int depth)
//     ... best(next(at), depth - 1) ...
//
// `depth` stays a scalar if the kernel passes one, since each call in `best` then does too. That is found by starting
// with all arguments uniform, and planning again for as long as some call proves one wrong.
#include "compiler/simd/callees.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/run_passes.h"
#include "compiler/simd/lockstep.h"
#include "compiler/simd/normalize.h"
#include "compiler/simd/warp_functions.h"
#include "compiler/thread_ir.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// A gang's frames for one call must fit in what the engine keeps below `abi::Worker::stack_limit`.
constexpr int64_t kLargestFrame = abi::kStackReserve / 4 / abi::kWarpSize;

std::string quoted(const Function& function) { return "`" + function.getName().str() + "`"; }

bool has_primitive(Function& function, ArrayRef<Primitive> wanted) {
  return any_of(instructions(function), [&](Instruction& each) { return is_contained(wanted, primitive_of(&each)); });
}

Function* copy_as_kernel(Function& original) {
  auto* type = FunctionType::get(Type::getVoidTy(original.getContext()), false);
  Function* copy = Function::Create(type, Function::InternalLinkage, "", original.getParent());
  copy->addFnAttr(Attribute::NullPointerIsValid);
  ValueToValueMapTy mapping;
  Function* donor = CloneFunction(&original, mapping);
  copy->splice(copy->end(), donor);
  IRBuilder<> b(&*copy->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Argument& argument : donor->args())
    argument.replaceAllUsesWith(
        b.CreateTrunc(call_primitive(b, Primitive::Argument, b.getInt32(argument.getArgNo())), argument.getType()));
  donor->eraseFromParent();
  for (BasicBlock& block : *copy) {
    auto* end = dyn_cast<ReturnInst>(block.getTerminator());
    Value* results = end ? end->getReturnValue() : nullptr;
    if (!results) continue;
    b.SetInsertPoint(end);
    auto* several = dyn_cast<StructType>(results->getType());
    for (unsigned index = 0; index < (several ? several->getNumElements() : 1); index++) {
      Value* result = several ? b.CreateExtractValue(results, index) : results;
      call_primitive(b, Primitive::Result, {b.getInt32(index), b.CreateZExt(result, b.getInt64Ty())});
    }
    b.CreateRetVoid();
    end->eraseFromParent();
  }
  split_call_results(*copy);
  run_passes(*copy, "instsimplify");
  return copy;
}

Status prepare(Function& original, Callee& callee) {
  constexpr Primitive kOfWholeGangs[] = {Primitive::Barrier, Primitive::BarrierCount, Primitive::Poll,
                                         Primitive::Pause,   Primitive::Yield,        Primitive::Exit};
  if (needs_whole_warps(original) || has_primitive(original, kOfWholeGangs))
    return Status::error("it is recursive, and " + quoted(original) + " prints, exits or works with other threads");
  Function& thread = *(callee.thread = copy_as_kernel(original));
  HEDDLE_TRY(normalize(thread));
  callee.frame = lay_out_frame(thread, /*may_interleave=*/false);  // It may be handed pointers into other frames.
  if (callee.frame.bytes > kLargestFrame)
    return Status::error("it is recursive, and " + quoted(original) + " has large local arrays");
  callee.order = std::make_unique<BlockOrder>(thread);
  narrow_offsets(thread);
  remove_dead_values(thread);
  return {};
}

}  // namespace

Callees::~Callees() {
  for (auto& [original, callee] : callees_) {
    callee.plan.reset();
    callee.order.reset();
    if (callee.thread) callee.thread->eraseFromParent();
  }
}

Status Callees::collect(Function& kernel, const Options& options) {
  if (none_of(instructions(kernel), [](Instruction& each) { return is_thread_call(&each); })) return {};
  bool recurses = false, tests_for_local = false;
  CallGraph graph(*kernel.getParent());
  for (auto component = scc_begin(graph[&kernel]); !component.isAtEnd(); ++component) {
    recurses |= component.hasCycle();
    for (CallGraphNode* node : *component) {
      Function* function = node->getFunction();
      if (!function || function->isDeclaration() || is_warp_function(function)) continue;
      tests_for_local |= has_primitive(*function, Primitive::IsLocal);
      if (function != &kernel) callees_[function];
    }
  }
  // Quick code has no calls, and a kernel that is too large to inline needs it most.
  if (!recurses || !options.has_cooperation())
    return Status::error("it calls " + quoted(*callees_.back().first) + ", which is recursive or too large to inline");
  for (auto& [original, callee] : callees_) {
    HEDDLE_TRY(prepare(*original, callee));
    if (tests_for_local && callee.frame.bytes > 0)
      return Status::error("it is recursive, and asks whether a pointer is to local memory");
  }
  return {};
}

bool Callees::learn_from_calls(const Plan& caller) {
  bool has_learnt = false;
  for (Instruction& instruction : instructions(caller.order.block(0)->getParent())) {
    if (!is_thread_call(&instruction)) continue;
    auto& call = cast<CallInst>(instruction);
    for (auto [argument, is_uniform] : zip_equal(call.args(), callees_[call.getCalledFunction()].is_uniform))
      if (!caller.pattern(argument).is_uniform()) has_learnt |= std::exchange(is_uniform, false);
  }
  return has_learnt;
}

void Callees::plan_under(const Plan& kernel) {
  for (auto& [original, callee] : callees_) callee.is_uniform.assign(original->arg_size(), true);
  for (bool is_settled = callees_.empty(); !is_settled;) {
    learn_from_calls(kernel);
    is_settled = true;
    for (auto& [original, callee] : reverse(callees_)) {
      for (Instruction& instruction : instructions(callee.thread)) {
        if (primitive_of(&instruction) != Primitive::Argument) continue;
        bool is_uniform = callee.is_uniform[constant_operand(cast<CallInst>(instruction), 0)];
        instruction.setOperand(1, ConstantInt::getBool(instruction.getContext(), is_uniform));
      }
      callee.plan = std::make_unique<Plan>(*callee.order, PatternContext{kernel.context.layout, callee.frame.bytes});
      is_settled &= !learn_from_calls(*callee.plan);
    }
  }
}

}  // namespace heddle::compiler::simd
