#include "frontend/check/source_marks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace heddle::frontend::check {
namespace {

using namespace llvm;

/// A mark's name goes on with its event, its flags, its bytes and its type.
constexpr StringRef kPrefix = "heddle.mark.";

CallInst* add_mark(IRBuilder<>& builder, const heddle::check::SiteInfo& site, Type* result, ArrayRef<Value*> operands) {
  std::string name;
  raw_string_ostream(name) << kPrefix << uint32_t(site.event) << '.' << site.flags << '.' << site.bytes << '.'
                           << *result;
  auto* type = FunctionType::get(result, SmallVector<Type*>(operands.size(), builder.getInt64Ty()), false);
  auto* mark = cast<Function>(builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, type).getCallee());
  mark->setMemoryEffects(result->isVoidTy() ? MemoryEffects::inaccessibleMemOnly() : MemoryEffects::none());
  mark->setDoesNotThrow();
  mark->setWillReturn();
  return builder.CreateCall(mark, operands);
}

/// Whether an instruction is sure to need the element that `pointer` points to.
bool accesses_element(const Use& pointer, uint64_t element_bytes) {
  User* user = pointer.getUser();
  if (isa<LoadInst>(user) || (isa<StoreInst>(user) && pointer.getOperandNo() == 1)) return true;
  if (auto* step = dyn_cast<GetElementPtrInst>(user)) {
    auto* first = dyn_cast<ConstantInt>(step->getOperand(1));
    return step->getNumIndices() > 1 && first && first->isZero() && any_of(step->uses(), [&](const Use& use) {
             return accesses_element(use, step->getDataLayout().getTypeAllocSize(step->getResultElementType()));
           });
  }
  if (auto* exit = dyn_cast<ReturnInst>(user)) return exit->getFunction()->getAttributes().getRetDereferenceableBytes();
  if (auto* copy = dyn_cast<MemTransferInst>(user)) {
    auto* length = dyn_cast<ConstantInt>(copy->getLength());
    return length && length->equalsInt(element_bytes);
  }
  auto* call = dyn_cast<CallInst>(user);
  if (!call || !call->isArgOperand(&pointer)) return false;
  // A reference, or the cell of `atomicAdd` and its kind.
  return call->getParamDereferenceableBytes(pointer.getOperandNo()) ||
         (pointer.getOperandNo() == 0 && call->getCalledOperand()->getName().contains("atomic"));
}

/// The check of the whole object has more to say about its outermost index.
bool is_whole_variable(const GetElementPtrInst& step) {
  const Value* base = step.getPointerOperand()->stripPointerCasts();
  const auto* variable = dyn_cast<GlobalVariable>(base);
  const auto* local = dyn_cast<AllocaInst>(base);
  return step.getSourceElementType() == (variable ? variable->getValueType()
                                         : local  ? local->getAllocatedType()
                                                  : nullptr);
}

/// False if there are more than a few.
bool list_scalars(Type* type, uint64_t offset, const DataLayout& layout,
                  SmallVectorImpl<std::pair<Type*, uint64_t>>& found) {
  constexpr size_t kMostScalars = 16;
  if (auto* record = dyn_cast<StructType>(type)) {
    return all_of(seq(record->getNumElements()), [&](unsigned i) {
      return list_scalars(record->getElementType(i), offset + layout.getStructLayout(record)->getElementOffset(i),
                          layout, found);
    });
  }
  if (auto* array = dyn_cast<ArrayType>(type)) {
    return all_of(seq(array->getNumElements()), [&](uint64_t i) {
      return list_scalars(array->getElementType(), offset + i * layout.getTypeAllocSize(array->getElementType()),
                          layout, found);
    });
  }
  if (type->isIntOrPtrTy() || type->isFloatingPointTy()) found.emplace_back(type, offset);
  return found.size() <= kMostScalars;
}

void mark_unset(IntrinsicInst& start, AllocaInst& variable) {
  constexpr uint64_t kMostBytes = 4096;
  const DataLayout& layout = variable.getDataLayout();
  IRBuilder<> builder(start.getNextNode());
  builder.SetCurrentDebugLocation(start.getDebugLoc());
  auto unset = [&](Type* type) { return add_mark(builder, {.event = CheckEvent::Declare}, type, {}); };
  if (SmallVector<std::pair<Type*, uint64_t>> scalars; list_scalars(variable.getAllocatedType(), 0, layout, scalars)) {
    for (auto [type, offset] : scalars) {
      Value* field = offset ? builder.CreatePtrAdd(&variable, builder.getInt64(offset)) : &variable;
      builder.CreateAlignedStore(unset(type), field, commonAlignment(variable.getAlign(), offset));
    }
    return;
  }
  uint64_t bytes = layout.getTypeAllocSize(variable.getAllocatedType());
  if (bytes > kMostBytes || layout.getABITypeAlign(variable.getAllocatedType()) < 4) return;
  Value* word = unset(builder.getInt32Ty());
  auto [body, index] = SplitBlockAndInsertSimpleForLoop(builder.getInt64(bytes / 4), builder.GetInsertPoint());
  builder.SetInsertPoint(body);
  builder.SetCurrentDebugLocation(start.getDebugLoc());
  builder.CreateStore(word, builder.CreateGEP(word->getType(), &variable, index));
}

/// A scope that is entered at one place has ended wherever one of its ends dominates.
bool is_out_of_scope(Instruction& access, AllocaInst& variable, const DominatorTree& dominators) {
  unsigned starts = 0;
  bool has_ended = false;
  for (User* user : variable.users()) {
    auto* marker = dyn_cast<LifetimeIntrinsic>(user);
    if (!marker) continue;
    bool is_start = marker->getIntrinsicID() == Intrinsic::lifetime_start;
    starts += is_start;
    has_ended |= !is_start && dominators.dominates(marker, &access);
  }
  return starts == 1 && has_ended;
}

}  // namespace

void mark_indices(Function& function, Places& places) {
  for (Instruction& instruction : instructions(function)) {
    auto* step = dyn_cast<GetElementPtrInst>(&instruction);
    auto* row = step && step->getNumIndices() == 2 ? dyn_cast<ArrayType>(step->getSourceElementType()) : nullptr;
    // A last member of one element is the old way to write one of any length.
    if (!row || row->getNumElements() < 2 || is_whole_variable(*step) || places.is_library(*step)) continue;
    auto* known = dyn_cast<ConstantInt>(step->getOperand(2));
    uint64_t element_bytes = function.getDataLayout().getTypeAllocSize(row->getElementType());
    if ((known && known->getValue().ult(row->getNumElements())) ||
        none_of(step->uses(), [&](const Use& use) { return accesses_element(use, element_bytes); }))
      continue;
    IRBuilder<> builder(step);
    add_mark(builder, {.event = CheckEvent::IndexFault}, builder.getVoidTy(),
             {builder.CreateSExt(step->getOperand(2), builder.getInt64Ty()), builder.getInt64(row->getNumElements())});
  }
}

void mark_unset_locals(Function& function, Places& places) {
  SmallVector<std::pair<IntrinsicInst*, AllocaInst*>> declarations;
  for (Instruction& instruction : instructions(function)) {
    auto* start = dyn_cast<IntrinsicInst>(&instruction);
    if (!start || start->getIntrinsicID() != Intrinsic::lifetime_start || places.is_library(*start)) continue;
    auto* variable = dyn_cast<AllocaInst>(start->getArgOperand(0));
    // What is copied or filled whole has an initialiser, or is a temporary.
    if (variable && variable->isStaticAlloca() && none_of(variable->users(), IsaPred<MemIntrinsic>))
      declarations.emplace_back(start, variable);
  }
  for (auto [start, variable] : declarations) mark_unset(*start, *variable);
}

void mark_local_faults(Function& function, Places& places) {
  const DataLayout& layout = function.getDataLayout();
  std::optional<DominatorTree> dominators;
  for (Instruction& access : make_early_inc_range(instructions(function))) {
    Value* pointer = getLoadStorePointerOperand(&access);
    auto* variable = pointer ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer)) : nullptr;
    if (!variable || !variable->isStaticAlloca() || places.is_library(access)) continue;
    if (!dominators) dominators.emplace(function);
    if (!dominators->isReachableFromEntry(access.getParent())) continue;
    uint64_t bytes = layout.getTypeStoreSize(getLoadStoreType(&access)), size = *variable->getAllocationSize(layout);
    heddle::check::SiteInfo site{CheckEvent::LocalFault, isa<StoreInst>(access) ? uint32_t{abi::kSiteWrites} : 0,
                                 uint32_t(bytes)};
    APInt offset(64, 0);
    if (is_out_of_scope(access, *variable, *dominators)) {
      site.event = CheckEvent::Dangling;
    } else if (pointer->stripAndAccumulateConstantOffsets(layout, offset, true) != variable ||
               (bytes <= size && offset.ule(size - bytes))) {
      continue;
    }
    IRBuilder<> builder(&access);
    add_mark(builder, site, builder.getVoidTy(), {builder.getInt(offset), builder.getInt64(size)});
    if (isa<LoadInst>(access)) access.replaceAllUsesWith(Constant::getNullValue(access.getType()));
    access.eraseFromParent();
  }
}

std::optional<Operation> operation_of_mark(CallInst& call) {
  StringRef name = call.getCalledOperand()->getName();
  if (!name.consume_front(kPrefix)) return std::nullopt;
  Operation operation{.is_mark = true};
  uint32_t event = 0;
  for (uint32_t* field : {&event, &operation.site.flags, &operation.site.bytes}) {
    name.consumeInteger(10, *field);
    name = name.drop_front();
  }
  operation.site.event = CheckEvent(event);
  return operation;
}

}  // namespace heddle::frontend::check
