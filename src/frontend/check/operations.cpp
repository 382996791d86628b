#include "frontend/check/operations.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "frontend/check/source_marks.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;
using namespace abi;

constexpr uint32_t kWidestAlignment = 16;

uint32_t scope_flags(const Instruction& instruction) {
  std::optional<SyncScope::ID> scope = getAtomicSyncScopeID(&instruction);
  return scope && instruction.getContext().getSyncScopeName(*scope) == "block" ? uint32_t{kSiteBlockScope} : 0;
}

Operations memory_access(Instruction& instruction, CheckEvent event, Value* pointer, Type* type, Align alignment,
                         AtomicOrdering order, Value* stored) {
  uint32_t flags = instruction.isAtomic() ? kSiteAtomic | scope_flags(instruction) : 0;
  if (instruction.isVolatile() && !instruction.isAtomic()) flags |= kSiteVolatile;
  if (flags && !isAcquireOrStronger(order)) flags |= kSiteRelaxed;
  Operation operation = access(event, pointer, instruction.getDataLayout().getTypeStoreSize(type), flags);
  // More than the size, where this is the first part of a vector that a GPU would move whole.
  operation.site.alignment = std::min<uint64_t>(alignment.value(), kWidestAlignment);
  operation.operand = stored;
  operation.gives_value = event != CheckEvent::Store && !instruction.use_empty();
  if (isReleaseOrStronger(order)) return {fence(flags), operation};
  return {operation};
}

}  // namespace

Operations operations_of(Instruction& instruction) {
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    return memory_access(*load, CheckEvent::Load, load->getPointerOperand(), load->getType(), load->getAlign(),
                         load->getOrdering(), nullptr);
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    Value* value = store->getValueOperand();
    return memory_access(*store, CheckEvent::Store, store->getPointerOperand(), value->getType(), store->getAlign(),
                         store->getOrdering(), value);
  }
  if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
    Operations operations = memory_access(*update, CheckEvent::Update, update->getPointerOperand(), update->getType(),
                                          update->getAlign(), AtomicOrdering::Monotonic, update->getValOperand());
    // clang calls atomicAdd and its family sequentially consistent, and the PTX for them is relaxed.
    if (update->getOperation() == AtomicRMWInst::Xchg) operations.back().site.flags |= kSiteNoValue;
    return operations;
  }
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    Value* value = swap->getNewValOperand();
    Operations operations = memory_access(*swap, CheckEvent::Update, swap->getPointerOperand(), value->getType(),
                                          swap->getAlign(), swap->getSuccessOrdering(), value);
    operations.back().site.flags |= kSiteCompares;
    operations.back().expected = swap->getCompareOperand();
    return operations;
  }
  if (isa<FenceInst>(instruction)) return {fence(scope_flags(instruction))};
  if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) return operations_of_intrinsic(*intrinsic);
  auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return {};
  if (call->isInlineAsm()) return operations_of_assembly(*call);
  if (std::optional<Operation> mark = operation_of_mark(*call)) return {*mark};
  StringRef callee = call->getCalledOperand()->getName();
  if (callee == "malloc") return {{{.event = CheckEvent::Allocate}}};
  if (callee == "free") return {{{.event = CheckEvent::Free}}};
  return {};
}

}  // namespace heddle::frontend::check
