#include "compiler/simd/schedule_simd.h"

#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/simd/choose_layout.h"
#include "compiler/simd/explain.h"
#include "compiler/simd/join_blocks.h"
#include "compiler/simd/kept_rows.h"
#include "compiler/simd/leavers.h"
#include "compiler/simd/lockstep.h"
#include "compiler/simd/normalize.h"
#include "compiler/simd/row_walks.h"
#include "compiler/simd/split_choices.h"
#include "compiler/simd/sweeps.h"
#include "compiler/simd/tune_sweeps.h"
#include "compiler/simd/turn_block.h"
#include "compiler/simd/widen.h"
#include "compiler/simd/widen_calls.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace simd;

void set_attributes(Function& entry, Isa isa) {
  entry.setDoesNotThrow();
  entry.addFnAttr(Attribute::NullPointerIsValid);
  entry.addFnAttr("min-legal-vector-width", "512");
  entry.addFnAttr("prefer-vector-width", std::to_string(register_bits(isa)));
  // The baseline's own tuning shuns gather instructions, and branches on each lane of a mask instead.
  if (isa == Isa::Avx2) entry.addFnAttr("tune-cpu", "skylake");
}

Result<abi::KernelInfo> schedule(Function& thread, Options options) {
  if (options.explanation) keep_lines_of_accesses(thread);
  HEDDLE_TRY(normalize(thread));
  Callees callees;
  HEDDLE_TRY(callees.collect(thread, options));
  Turn turn = callees.by_original().empty() ? turn_block(thread, options) : Turn{options.block};
  options.block = turn.block;
  bool waits_in_engine = needs_engine_to_wait(thread);
  if (waits_in_engine && !options.has_cooperation()) return Status::error("it uses a barrier for part of a block");
  Layout one_register = Layout::consecutive(register_bits(options.isa) / 32, options.block);
  for (auto* rewrite : {split_choices, settle_wrapping_walks, keep_rows, unroll_row_walks})
    if (rewrite(thread, one_register)) HEDDLE_TRY(normalize(thread));
  if (Layout{.block = options.block}.threads() == 1) restore_thread_index(thread);
  Frame frame = lay_out_frame(thread);
  BlockOrder order(thread, separate_leavers(thread, options.block));  // From here on the branches stay as they are.
  separate_inductions(Plan(order, {Layout(), frame.bytes}));
  narrow_offsets(thread);
  remove_dead_values(thread);
  HEDDLE_ASSIGN(auto plan, plan_best_layout(order, callees, frame, options));
  if (options.explanation) *options.explanation = explain(*plan, options.isa);

  Traversal traversal = choose_traversal(*plan, options.profile);
  bool waits_for_other_blocks = traversal.may_wait;
  if (waits_in_engine || thread.getParent()->getNamedMetadata(kSpansClusterMetadata)) {
    traversal = Traversal();  // A block at a time, with no update put off.
    traversal.may_wait = true;
    traversal.waits_in_engine = waits_in_engine;
  }
  traversal.may_run_alone =
      options.has_guards() && !traversal.may_wait && !thread.getParent()->getNamedMetadata(kSystemScopeMetadata);
  PatternContext batch_context = plan->context;
  batch_context.batched = traversal.batch > 1;
  traversal.convergent_barriers = barriers_are_convergent(order, batch_context);
  SweepOptions sweeps{plan->context.layout,          frame,         options.isa, traversal.batch,
                      traversal.convergent_barriers, turn.grid_axis};
  Gang gang = widen(*plan, callees, frame, traversal, options.isa);
  EntryPoint entry = build_sweeps(gang, split_into_regions(gang, /*may_copy=*/!waits_in_engine), sweeps);
  for (Function& function : *thread.getParent())
    if (&function == entry.function || is_gang_callee(function)) set_attributes(function, options.isa);
  if (plan->context.layout.width == 1) entry.function->addFnAttr(kOneLaneAttribute);
  return abi::KernelInfo{.abi_version = abi::kKernelAbiVersion,
                         .scheduler = abi::Scheduler::Simd,
                         .scratch_bytes = entry.scratch_bytes,
                         .batch_blocks = traversal.batch,
                         .may_wait = waits_for_other_blocks,
                         .recurses = !callees.by_original().empty(),
                         .waits_in_engine = waits_in_engine,
                         .atomics = gang.gains_alone ? abi::Atomics::PlainIfAlone : abi::Atomics::None};
}

/// What is left of the thread's functions, such as virtual ones that are never called, still has primitives in it.
void erase_thread_functions(ArrayRef<Function*> functions) {
  for (Function* function : functions) function->dropAllReferences();
  for (Function* function : functions) function->eraseFromParent();
}

}  // namespace

Result<abi::KernelInfo> schedule_simd(Function& kernel, const Options& options) {
  SmallVector<Function*> thread_functions;
  for (Function& function : *kernel.getParent())
    if (!function.isDeclaration()) thread_functions.push_back(&function);
  ValueToValueMapTy mapping;
  Function* copy = CloneFunction(&kernel, mapping);
  Result<abi::KernelInfo> info = schedule(*copy, options);
  copy->eraseFromParent();
  if (info.ok()) erase_thread_functions(thread_functions);
  return info;
}

}  // namespace heddle::compiler
