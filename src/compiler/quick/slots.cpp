#include "compiler/quick/slots.h"

#include <llvm/IR/Module.h>

#include <cstring>

namespace heddle::compiler::quick {
namespace {

using namespace llvm;

Type* stored_type(Type* type) {
  return type->isIntOrIntVectorTy() ? type->getWithNewBitWidth(std::max(bit_ceil(type->getScalarSizeInBits()), 8U))
                                    : type;
}

Align alignment_of(IRBuilderBase& builder, Type* type) {
  return slot_alignment(slot_bytes(type, builder.GetInsertBlock()->getDataLayout()));
}

}  // namespace

uint64_t slot_bytes(Type* type, const DataLayout& layout) {
  return bit_ceil<uint64_t>(layout.getTypeStoreSize(stored_type(type)));
}

Value* load_slot(IRBuilderBase& builder, Type* type, Value* slot) {
  Value* stored = builder.CreateAlignedLoad(stored_type(type), slot, alignment_of(builder, type));
  return type->isIntOrIntVectorTy(1) ? builder.CreateIsNeg(stored) : builder.CreateTrunc(stored, type);
}

void store_slot(IRBuilderBase& builder, Value* value, Value* slot) {
  Type* type = value->getType();
  builder.CreateAlignedStore(builder.CreateSExt(value, stored_type(type)), slot, alignment_of(builder, type));
}

bool has_known_bytes(const Constant& constant) {
  return isa<ConstantData>(constant) ||
         (isa<ConstantVector>(constant) && all_of(constant.operand_values(), IsaPred<ConstantData>));
}

std::string slot_contents(const Constant& constant, const DataLayout& layout) {
  std::string bytes(slot_bytes(constant.getType(), layout), '\0');
  auto* vector = dyn_cast<FixedVectorType>(constant.getType());
  uint64_t size = slot_bytes(constant.getType()->getScalarType(), layout);
  for (unsigned lane = 0; lane < (vector ? vector->getNumElements() : 1); lane++) {
    const Constant* element = vector ? constant.getAggregateElement(lane) : &constant;
    if (const auto* integer = dyn_cast<ConstantInt>(element))
      std::memcpy(&bytes[lane * size], integer->getValue().sext(8 * size).getRawData(), size);
    if (const auto* real = dyn_cast<ConstantFP>(element))
      std::memcpy(&bytes[lane * size], real->getValue().bitcastToAPInt().getRawData(), size);
  }
  return bytes;
}

}  // namespace heddle::compiler::quick
