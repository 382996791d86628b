// How a value lies in a *slot* of a quick program's frame.
//
// An integer is sign-extended to a power of two of bytes, alone or in a vector. So a predicate is a byte of all ones or
// all zeros for each lane, and any element of a vector can be copied as the scalar that it is.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>
#include <string>

namespace heddle::compiler::quick {

/// A power of two.
uint64_t slot_bytes(llvm::Type* type, const llvm::DataLayout& layout);
inline llvm::Align slot_alignment(uint64_t bytes) { return llvm::Align(std::min<uint64_t>(bytes, 64)); }

llvm::Value* load_slot(llvm::IRBuilderBase& builder, llvm::Type* type, llvm::Value* slot);
void store_slot(llvm::IRBuilderBase& builder, llvm::Value* value, llvm::Value* slot);

/// Whether `slot_contents` can tell the bytes of a constant, as it cannot those of an address.
bool has_known_bytes(const llvm::Constant& constant);
/// What is undefined becomes zero.
std::string slot_contents(const llvm::Constant& constant, const llvm::DataLayout& layout);

}  // namespace heddle::compiler::quick
