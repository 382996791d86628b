#include "frontend/check/operations.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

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
  Operation operation = access(event, pointer, instruction.getDataLayout().getTypeStoreSize(type), flags);
  // More than the size, where this is the first part of a vector that a GPU would move whole.
  operation.site.alignment = std::min<uint64_t>(alignment.value(), kWidestAlignment);
  operation.operand = stored;
  operation.gives_value = event != CheckEvent::Store && !instruction.use_empty();
  if (isReleaseOrStronger(order)) return {fence(flags), operation};
  return {operation};
}

Operations barrier_operations(CallInst& call, StringRef name) {
  if (name.contains(".count")) {
    uint32_t flags = name.contains(".arrive") ? uint32_t{kSiteOnlyArrives} : 0;
    return {{{.event = CheckEvent::NamedBarrier, .flags = flags}, nullptr, call.getArgOperand(0)}};
  }
  return {{{.event = CheckEvent::Barrier, .flags = name.contains(".aligned") ? uint32_t{kSiteAligned} : 0}}};
}

Operations asynchronous_copy(CallInst& call, StringRef name) {
  uint32_t bytes = name.contains(".16") ? 16 : name.contains(".8") ? 8 : 4;
  Operations operations = {access(CheckEvent::Store, call.getArgOperand(0), bytes)};
  auto* present = call.arg_size() > 2 ? dyn_cast<ConstantInt>(call.getArgOperand(2)) : nullptr;
  if (call.arg_size() == 2 || (present && present->equalsInt(bytes)))
    operations.push_back(access(CheckEvent::Load, call.getArgOperand(1), bytes));
  return operations;
}

Operations intrinsic_operations(IntrinsicInst& call) {
  StringRef name = call.getCalledFunction()->getName();
  if (!name.consume_front("llvm.nvvm.")) return {};
  auto first = [&] { return call.getArgOperand(0); };
  if (name.starts_with("barrier.cta.")) return barrier_operations(call, name);
  if (name.starts_with("membar.")) return {fence(name == "membar.cta" ? uint32_t{kSiteBlockScope} : 0)};
  if (name == "bar.warp.sync") return {collective(Collective::SyncWarp, first())};
  if (name.starts_with("shfl.sync.")) return {collective(Collective::Shuffle, first())};
  if (name.starts_with("vote.") && name.ends_with(".sync")) return {collective(Collective::Vote, first())};
  if (name.starts_with("match.")) return {collective(Collective::Match, first())};
  if (name.starts_with("redux.sync.")) return {collective(Collective::Reduce, call.getArgOperand(1))};
  if (name.starts_with("cp.async.c") && name.contains(".shared.global")) return asynchronous_copy(call, name);
  if (name.contains("mbarrier.") && call.arg_size() > 0 && first()->getType()->isPointerTy())
    return mbarrier_operations(name, first());
  if (name.starts_with("atomic.")) {
    uint32_t flags = kSiteAtomic | (name.contains(".cta") ? uint32_t{kSiteBlockScope} : 0);
    Operation update = access(CheckEvent::Update, first(), call.getType()->getPrimitiveSizeInBits() / 8, flags);
    update.gives_value = !call.use_empty();
    return {update};
  }
  if (name.starts_with("stmatrix") || (name.starts_with("wmma.") && name.contains(".store.")))
    return {access(CheckEvent::UnseenStore, first(), 1)};
  return {};
}

}  // namespace

Operations mbarrier_operations(StringRef opcode, Value* pointer) {
  constexpr uint32_t kFlags = kSiteAtomic | kSiteBlockScope;
  if (opcode.contains(".init")) return {access(CheckEvent::Store, pointer, 8)};
  if (opcode.contains(".arrive")) return {fence(kFlags), access(CheckEvent::Update, pointer, 8, kFlags)};
  if (!opcode.contains("wait")) return {};
  Operation test = access(CheckEvent::Load, pointer, 8, kFlags);
  test.gives_value = true;
  return {test};
}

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
    return memory_access(*swap, CheckEvent::Update, swap->getPointerOperand(), value->getType(), swap->getAlign(),
                         swap->getSuccessOrdering(), value);
  }
  if (isa<FenceInst>(instruction)) return {fence(scope_flags(instruction))};
  if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) return intrinsic_operations(*intrinsic);
  auto* call = dyn_cast<CallInst>(&instruction);
  if (!call) return {};
  if (call->isInlineAsm()) return operations_of_assembly(*call);
  StringRef callee = call->getCalledOperand()->getName();
  if (callee == "malloc") return {{{.event = CheckEvent::Allocate}}};
  if (callee == "free") return {{{.event = CheckEvent::Free}}};
  return {};
}

}  // namespace heddle::frontend::check
