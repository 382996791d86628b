// A block may run for minutes, so tuned code must be able to take over in the middle of one. It is the entry point with
// a new start, which reads from the quick program's frame whatever is alive at the head of one loop, and jumps there:
//
//   entry:  n = ...                            start:  n = frame.n;  i = frame.i;  br loop
//   loop:   i = phi(0, next)                   loop:   i = phi(frame.i, next)
//           ... n ...                                  ... n ...
//
// Variables stay where they are in the frame, since their addresses may be held anywhere.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "abi/quick_abi.h"
#include "compiler/quick/quick_code.h"
#include "compiler/quick/slots.h"
#include "compiler/quick/steps.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace quick;

uint64_t fingerprint_of(Function& entry, const FrameLayout& frame) {
  Steps steps = write_steps(entry, frame);
  uint64_t fingerprint = steps.fingerprint();
  for (Function* handler : SmallPtrSet<Function*, 32>(from_range, make_second_range(steps.handlers)))
    handler->eraseFromParent();
  return fingerprint;
}

}  // namespace

Status make_resumption(Module& module, const Options& options) {
  Function* entry = module.getFunction(abi::kRunBlocksSymbol);
  if (!entry) return Status::error("only a kernel of the SIMD scheduler can be resumed");
  prepare_for_steps(*entry);
  FrameLayout frame(*entry);
  if (options.resume->loop >= frame.loop_heads().size() || fingerprint_of(*entry, frame) != options.resume->fingerprint)
    return Status::error("the quick code was made from other IR, so it cannot be resumed");
  BasicBlock *head = frame.loop_heads()[options.resume->loop], *old_start = &entry->getEntryBlock();

  IRBuilder<> b(module.getContext());
  Function* resume = Function::Create(FunctionType::get(b.getVoidTy(), {b.getPtrTy()}, false),
                                      Function::ExternalLinkage, abi::kResumeSymbol, module);
  resume->addFnAttrs(AttrBuilder(module.getContext(), entry->getAttributes().getFnAttrs()));
  BasicBlock* start = BasicBlock::Create(module.getContext(), "start", resume);
  resume->splice(resume->end(), entry);
  b.SetInsertPoint(BranchInst::Create(head, start));
  auto place = [&](uint32_t offset) { return b.CreatePtrAdd(resume->getArg(0), b.getInt64(offset)); };
  auto read = [&](Value& value) { return load_slot(b, value.getType(), place(frame.slot(&value))); };

  for (PHINode& phi : head->phis()) phi.addIncoming(read(phi), start);
  for (Argument& argument : entry->args()) argument.replaceAllUsesWith(read(argument));
  for (Instruction& instruction : *old_start)
    if (auto* variable = dyn_cast<AllocaInst>(&instruction))
      variable->replaceAllUsesWith(place(frame.storage(variable)));
  // A value that an outer loop makes now has two sources. It goes through memory, which tuning undoes.
  for (Instruction* value : frame.kept_at(head)) {
    if (value->use_empty()) continue;
    Value* earlier = read(*value);
    b.CreateStore(earlier, DemoteRegToStack(*value, false, start->begin()));
  }
  EliminateUnreachableBlocks(*resume);
  entry->eraseFromParent();
  return {};
}

}  // namespace heddle::compiler
