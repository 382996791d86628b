// One view of loads, stores and atomics in thread IR, and of its special registers.
#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <optional>

#include "compiler/thread_ir.h"

namespace heddle::compiler::simd {

inline constexpr char kVectorMetadata[] = "heddle.vector";

inline bool is_special(const llvm::Value* value, Special which) {
  return primitive_of(value) == Primitive::Special &&
         static_cast<Special>(constant_operand(*llvm::cast<llvm::CallInst>(value), 0)) == which;
}

struct ThreadAccess {
  llvm::Instruction* instruction;
  llvm::Use* pointer;
  llvm::Type* type;

  static std::optional<ThreadAccess> of(llvm::Instruction& i) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&i)) return ThreadAccess{&i, &i.getOperandUse(0), load->getType()};
    if (llvm::isa<llvm::StoreInst>(i)) return ThreadAccess{&i, &i.getOperandUse(1), i.getOperand(0)->getType()};
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(i))
      return ThreadAccess{&i, &i.getOperandUse(0), i.getOperand(1)->getType()};
    return std::nullopt;
  }

  Space space() const { return static_cast<Space>(pointer->get()->getType()->getPointerAddressSpace()); }
  /// Requires `normalize`, after which every pointer is an `inttoptr` instruction of its own.
  llvm::Value* address() const { return llvm::cast<llvm::IntToPtrInst>(pointer->get())->getOperand(0); }
  int64_t bytes() const { return static_cast<int64_t>(type->getPrimitiveSizeInBits() / 8); }

  /// If it is the first part of a vector, which is aligned, the size of that. Else 0.
  int64_t vector_bytes() const {
    const llvm::MDNode* mark = instruction->getMetadata(kVectorMetadata);
    return mark ? llvm::mdconst::extract<llvm::ConstantInt>(mark->getOperand(0))->getSExtValue() : 0;
  }

  bool is_load() const { return llvm::isa<llvm::LoadInst>(instruction); }
  bool is_store() const { return llvm::isa<llvm::StoreInst>(instruction); }
  bool is_update() const { return !is_load() && !is_store(); }
  /// Only the worker that runs the block can reach it, so it needs no lock and may be rewritten with its own value.
  bool is_private() const { return space() == Space::Shared || space() == Space::Local; }
  /// Another worker may be watching, so it keeps its size and its place in the order.
  bool is_ordered() const { return !is_private() && (instruction->isVolatile() || instruction->isAtomic()); }
  /// No kernel can write what it reads, so it may be made at any time, and made again.
  bool is_constant() const { return is_load() && (space() == Space::Parameter || space() == Space::Constant); }
  /// The program promises as much. Programs break that promise by working in place, and get away with it because a GPU
  /// makes such a load early and never late. So one that is not constant too must stay where it is.
  bool is_invariant() const {
    return is_constant() || (is_load() && instruction->hasMetadata(llvm::LLVMContext::MD_invariant_load));
  }

  /// Points the access at `address` in `new_space`.
  void redirect(llvm::Value* address, Space new_space) const {
    auto* pointer_type = llvm::PointerType::get(instruction->getContext(), static_cast<unsigned>(new_space));
    pointer->set(new llvm::IntToPtrInst(address, pointer_type, "", instruction->getIterator()));
  }
};

}  // namespace heddle::compiler::simd
