#include "compiler/waits/mark_polling_loops.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/single_latches.h"
#include "compiler/thread_ir.h"
#include "compiler/waits/judge_loop.h"
#include "compiler/waits/mbarrier_loops.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

/// Not measured. A probe of a table is far shorter, so its lanes stay together; a wait wastes only microseconds.
constexpr uint32_t kTripsBetweenPauses = 256;

/// A variable that is zero whenever the loop is entered.
AllocaInst* add_trip_counter(const Cycle& loop) {
  BasicBlock& start = loop.getHeader()->getParent()->getEntryBlock();
  IRBuilder<> builder(&start, start.begin());
  AllocaInst* counter = builder.CreateAlloca(builder.getInt32Ty());
  for (BasicBlock* entry : loop.getEntries())
    for (BasicBlock* before : predecessors(entry))
      if (!loop.contains(before)) IRBuilder<>(before->getTerminator()).CreateStore(builder.getInt32(0), counter);
  return counter;
}

/// Returns the place for what happens only now and then.
Instruction* count_trip(Instruction* end, AllocaInst* counter) {
  IRBuilder<> builder(end);
  Value* trips = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), counter), builder.getInt32(1));
  builder.CreateStore(trips, counter);
  return SplitBlockAndInsertIfThen(builder.CreateIsNull(builder.CreateAnd(trips, kTripsBetweenPauses - 1)),
                                   end->getIterator(), false);
}

void mark_function(Function& function, const Functions& watching, const Options& options) {
  CycleInfo loops;
  loops.compute(function);
  ControlFlow flow(function);
  SmallVector<const Cycle*> awaiting, likely, perhaps;
  SmallVector<AllocaInst*> counters;
  for (const Cycle* outermost : loops.toplevel_cycles()) {
    for (auto loop = df_begin(outermost); loop != df_end(outermost);) {
      if (options.has_cooperation() && only_waits_for_mbarriers(**loop)) {
        awaiting.push_back(*loop);
        loop.skipChildren();
        continue;
      }
      if (Waiting waiting = judge_loop(**loop, flow, watching); waiting != Waiting::Never)
        (waiting == Waiting::Likely ? likely : perhaps).push_back(*loop);
      ++loop;
    }
  }

  for (const Cycle* loop : awaiting) mark_mbarrier_tests(*loop, counters.emplace_back(add_trip_counter(*loop)));
  size_t first_pause = counters.size();
  for (const Cycle* loop : perhaps) counters.push_back(add_trip_counter(*loop));
  for (BasicBlock* latch : add_single_latches(likely)) {
    IRBuilder<> builder(latch->getTerminator());
    call_primitive(builder, Primitive::Poll);
  }
  for (auto [latch, counter] : zip_equal(add_single_latches(perhaps), drop_begin(counters, first_pause))) {
    IRBuilder<> builder(count_trip(latch->getTerminator(), counter));
    call_primitive(builder, Primitive::Pause);
  }
  if (counters.empty()) return;
  DominatorTree dominators(function);
  PromoteMemToReg(counters, dominators);
}

}  // namespace

void mark_polling_loops(Module& module, const Options& options) {
  Functions watching = find_watching_functions(module);
  for (Function& function : module)
    if (!function.isDeclaration()) mark_function(function, watching, options);
}

}  // namespace heddle::compiler
