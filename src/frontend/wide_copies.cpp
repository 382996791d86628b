#include "frontend/wide_copies.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace heddle::frontend {
namespace {

using namespace llvm;

/// The widest access, and the size from which LLVM makes a copy a loop. All the pieces are in registers at once.
constexpr uint64_t kPiece = 16, kLargest = 128;

bool is_small_and_aligned(const MemIntrinsic& copy) {
  auto* length = dyn_cast<ConstantInt>(copy.getLength());
  auto* transfer = dyn_cast<MemTransferInst>(&copy);
  return length && length->getZExtValue() <= kLargest && length->getZExtValue() % kPiece == 0 && !copy.isVolatile() &&
         copy.getDestAlign().valueOrOne() >= kPiece &&
         (transfer ? transfer->getSourceAlign().valueOrOne() >= kPiece : isa<MemSetInst>(copy));
}

void widen(MemIntrinsic& copy) {
  IRBuilder<> builder(&copy);
  Type* type = FixedVectorType::get(builder.getInt32Ty(), kPiece / sizeof(uint32_t));
  SmallVector<Value*> pieces(cast<ConstantInt>(copy.getLength())->getZExtValue() / kPiece);
  // All loads come first, so the two sides may overlap.
  for (auto [index, piece] : enumerate(pieces)) {
    if (auto* fill = dyn_cast<MemSetInst>(&copy)) {
      Value* word =
          builder.CreateMul(builder.CreateZExt(fill->getValue(), builder.getInt32Ty()), builder.getInt32(0x01010101));
      piece = builder.CreateVectorSplat(kPiece / sizeof(uint32_t), word);
    } else {
      Value* source = builder.CreateConstGEP1_64(type, cast<MemTransferInst>(copy).getRawSource(), index);
      piece = builder.CreateAlignedLoad(type, source, Align(kPiece));
    }
  }
  for (auto [index, piece] : enumerate(pieces))
    builder.CreateAlignedStore(piece, builder.CreateConstGEP1_64(type, copy.getRawDest(), index), Align(kPiece));
  copy.eraseFromParent();
}

/// The vector type for a structure of two or four like numbers that is aligned to its size.
Type* vector_stored_by(const MemCpyInst& copy) {
  auto* variable = dyn_cast<AllocaInst>(copy.getSource());
  auto* record = variable ? dyn_cast<StructType>(variable->getAllocatedType()) : nullptr;
  auto* length = dyn_cast<ConstantInt>(copy.getLength());
  if (!record || !length || copy.isVolatile() || isa<AllocaInst>(copy.getDest()) || !all_equal(record->elements()) ||
      (record->getNumElements() != 2 && record->getNumElements() != 4))
    return nullptr;
  Type* element = record->getElementType(0);
  if (!element->isIntegerTy() && !element->isFloatTy() && !element->isDoubleTy()) return nullptr;
  uint64_t bytes = copy.getDataLayout().getTypeAllocSize(record);
  bool is_one_access = length->equalsInt(bytes) && bytes <= kPiece && copy.getDestAlign().valueOrOne() >= bytes;
  return is_one_access ? FixedVectorType::get(element, record->getNumElements()) : nullptr;
}

}  // namespace

void keep_vector_stores_whole(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* copy = dyn_cast<MemCpyInst>(&instruction);
      Type* type = copy ? vector_stored_by(*copy) : nullptr;
      if (!type) continue;
      IRBuilder<> builder(copy);
      Value* whole = builder.CreateAlignedLoad(type, copy->getRawSource(), copy->getSourceAlign());
      builder.CreateAlignedStore(whole, copy->getRawDest(), copy->getDestAlign());
      copy->eraseFromParent();
    }
}

void widen_small_copies(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (auto* copy = dyn_cast<MemIntrinsic>(&instruction); copy && is_small_and_aligned(*copy)) widen(*copy);
}

}  // namespace heddle::frontend
