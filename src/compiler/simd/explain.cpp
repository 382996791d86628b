#include "compiler/simd/explain.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include <set>

#include "compiler/simd/access_groups.h"
#include "compiler/simd/places.h"
#include "compiler/simd/widen_accesses.h"

namespace heddle::compiler::simd {

constexpr char kLineMetadata[] = "heddle.line";

void keep_lines_of_accesses(llvm::Function& kernel) {
  llvm::LLVMContext& context = kernel.getContext();
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (!location || location->getLine() == 0 || !ThreadAccess::of(instruction)) continue;
    std::string place = std::to_string(location->getLine()) + " " + location->getFilename().str();
    instruction.setMetadata(kLineMetadata, llvm::MDNode::get(context, llvm::MDString::get(context, place)));
  }
}

std::string explain(const Plan& plan, Isa isa) {
  llvm::SmallPtrSet<llvm::Instruction*, 8> grouped;
  unsigned lanes = plan.context.layout.width;
  std::set<std::string> lines;
  for (unsigned position = 0; lanes > 1 && position < plan.order.end(); position++) {
    for (llvm::Instruction& instruction : *plan.order.block(position)) {
      std::optional<ThreadAccess> access = ThreadAccess::of(instruction);
      const llvm::MDNode* place = instruction.getMetadata(kLineMetadata);
      if (!access || access->is_update() || grouped.erase(&instruction)) continue;
      AccessGroup group = find_group(plan, isa, *access, grouped);
      for (const ThreadAccess& field : group.fields) grouped.insert(field.instruction);
      grouped.erase(&instruction);
      LanePattern address = plan.pattern(access->address());
      if (!place || is_dense(address, *access) || group.cover || group.fields.size() > 1) continue;
      bool is_guessed = address.is_varying() && may_be_consecutive(plan, access->address());
      lines.insert((access->is_load() ? "gather" : "scatter") + std::string(is_guessed ? "? " : " ") +
                   llvm::cast<llvm::MDString>(place->getOperand(0))->getString().str() + "\n");
    }
  }
  std::string text = "simd " + std::to_string(lanes) + "\n";
  for (const std::string& line : lines) text += line;
  return text;
}

}  // namespace heddle::compiler::simd
