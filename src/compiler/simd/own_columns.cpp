// An access's column is its address modulo the bytes that the whole gang covers. ScalarEvolution works that out, since
// truncating an address drops every term that is a multiple of the row's length.
#include "compiler/simd/own_columns.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/evolution.h"
#include "compiler/simd/thread_access.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

class Columns {
 public:
  Columns(const Plan& plan, Function& kernel) : plan_(plan), evolution_(kernel) {}

  /// Null unless the gang's lanes access consecutive elements of global memory, each in one column at all times.
  const SCEV* of(const ThreadAccess& access) {
    const Layout& layout = plan_.context.layout;
    LanePattern pattern = plan_.pattern(access.address());
    if (access.is_private() || pattern.kind != LanePattern::Affine || pattern.stride != access.bytes() ||
        layout.segments() != 1)
      return nullptr;
    Type* within_row = IntegerType::get(access.type->getContext(), Log2_64(layout.width * access.bytes()));
    const SCEV* column = evolution_.scalars.getTruncateExpr(evolution_.scalars.getSCEV(access.address()), within_row);
    return is_fixed(column) ? column : nullptr;
  }

 private:
  bool is_fixed(const SCEV* value) {
    return all_of(evolution_.loops, [&](const Loop* loop) { return evolution_.scalars.isLoopInvariant(value, loop); });
  }

  const Plan& plan_;
  Evolution evolution_;
};

/// The one access of a loop that does nothing else with memory.
std::optional<ThreadAccess> only_load(const Loop& loop) {
  std::optional<ThreadAccess> found;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& instruction : *block) {
      auto access = ThreadAccess::of(instruction);
      if (access && (found || !access->is_load())) return std::nullopt;
      if (access) found = access;
    }
  }
  return found;
}

}  // namespace

SmallPtrSet<const Instruction*, 8> writes_that_cannot_release(const Plan& plan, const Loop& loop) {
  std::optional<ThreadAccess> watch = only_load(loop);
  if (!watch) return {};
  Function& kernel = *loop.getHeader()->getParent();
  Columns columns(plan, kernel);
  const SCEV* watched = columns.of(*watch);
  if (!watched) return {};

  SmallPtrSet<const Instruction*, 8> harmless;
  bool publishes = false;
  for (Instruction& instruction : instructions(kernel)) {
    auto access = ThreadAccess::of(instruction);
    if (!access || !access->is_store()) continue;
    bool is_plain = !instruction.isVolatile() && !instruction.isAtomic();
    if (!is_plain && columns.of(*access) != watched) continue;
    harmless.insert(&instruction);
    publishes |= !is_plain;
  }
  if (!publishes) harmless.clear();
  return harmless;
}

}  // namespace heddle::compiler::simd
