#include "compiler/simd/deferred_update.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace heddle::compiler::simd {

using namespace llvm;

namespace {

Value* slot_of(LaneBuilder& b, AllocaInst* table, Value* slot) {
  Type* type = table->getAllocatedType();
  return type->isArrayTy() ? b.CreateInBoundsGEP(type->getArrayElementType(), table, slot) : table;
}

}  // namespace

DeferredUpdate::DeferredUpdate(LaneBuilder& b, AtomicRMWInst& update, unsigned slots)
    : operation(update.getOperation()), type(update.getType()), slots(slots) {
  auto table = [&](Type* element) { return b.variable(slots == 1 ? element : ArrayType::get(element, slots)); };
  addresses = table(b.getPtrTy());
  operands = table(type);
}

void DeferredUpdate::clear(LaneBuilder& b) const {
  if (slots == 1) return (void)b.CreateStore(Constant::getNullValue(b.getPtrTy()), addresses);
  b.CreateMemSet(addresses, b.getInt8(0), slots * sizeof(void*), addresses->getAlign());
}

void DeferredUpdate::add(LaneBuilder& b, Value* address, Value* operand, Apply apply) const {
  Value* element = b.CreateLShr(b.CreatePtrToInt(address, b.getInt64Ty()), Log2_32(type->getScalarSizeInBits() / 8));
  Value* slot = slots == 1 ? b.getInt64(0) : b.CreateAnd(element, slots - 1);
  Value *owner = slot_of(b, addresses, slot), *total = slot_of(b, operands, slot);
  auto combine = [&] {
    b.CreateStore(buildAtomicRMWValue(operation, b, b.CreateLoad(type, total), operand), total);
    return Values{};
  };
  b.choose(b.CreateICmpEQ(b.CreateLoad(b.getPtrTy(), owner), address), combine, [&] {
    flush_slot(b, slot, apply);
    b.CreateStore(address, owner);
    b.CreateStore(operand, total);
    return Values{};
  });
}

void DeferredUpdate::flush(LaneBuilder& b) const {
  b.repeat(b.getInt64(slots), [&](Value* slot) { flush_slot(b, slot); });
}

void DeferredUpdate::flush_slot(LaneBuilder& b, Value* slot, Apply apply) const {
  Value* target = b.CreateLoad(b.getPtrTy(), slot_of(b, addresses, slot));
  b.when(b.CreateIsNotNull(target), [&] {
    Value* total = b.CreateLoad(type, slot_of(b, operands, slot));
    apply ? apply(target, total) : (void)b.CreateAtomicRMW(operation, target, total, {}, AtomicOrdering::Monotonic);
  });
}

}  // namespace heddle::compiler::simd
