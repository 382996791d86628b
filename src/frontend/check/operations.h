// What an instruction does that the checker must hear of, whether it is LLVM's own, an intrinsic or inline PTX.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instructions.h>

#include "check/site_table.h"

namespace heddle::frontend::check {

using abi::CheckEvent;

/// A site's `detail`. Lanes in different branches meet only at operations of one kind.
enum class Collective : uint32_t { SyncWarp, Shuffle, Vote, Match, Reduce };

struct Operation {
  heddle::check::SiteInfo site;
  llvm::Value* pointer = nullptr;
  /// The value that is stored, a collective's member mask, or a barrier's number. A store's may be unknown.
  llvm::Value* operand = nullptr;
  /// Whether the instruction's result is what it read.
  bool gives_value = false;
};

using Operations = llvm::SmallVector<Operation, 2>;

/// In their order. It may add instructions that compute a pointer.
Operations operations_of(llvm::Instruction& instruction);

/// The same for a call of inline assembly.
Operations operations_of_assembly(llvm::CallInst& call);

inline Operation access(CheckEvent event, llvm::Value* pointer, uint32_t bytes, uint32_t flags = 0) {
  if (event != CheckEvent::Load) flags |= abi::kSiteWrites;
  return {{.event = event, .flags = flags, .bytes = bytes, .alignment = bytes}, pointer};
}

inline Operation fence(uint32_t flags) { return {{.event = CheckEvent::Fence, .flags = flags & abi::kSiteBlockScope}}; }

inline Operation collective(Collective kind, llvm::Value* members) {
  return {{.event = CheckEvent::Collective, .detail = uint32_t(kind)}, nullptr, members};
}

/// One step of an `mbarrier`'s life, given the words of its instruction.
Operations mbarrier_operations(llvm::StringRef opcode, llvm::Value* pointer);

}  // namespace heddle::frontend::check
