#include "compiler/simd/join_blocks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/simd/lane_pattern.h"
#include "compiler/simd/thread_access.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

bool is_widened(Value* value, Special which) {
  return is_special(isa<ZExtInst>(value) ? cast<User>(value)->getOperand(0) : value, which);
}

bool is_block_start(Value* value, unsigned row) {
  using namespace PatternMatch;
  Value* block = value;
  return (row == 1 || match(value, m_Shl(m_Value(block), m_SpecificInt(Log2_32(row))))) &&
         is_widened(block, Special::BlockX);
}

/// Whether `part`, or what is made from it, is used only in the sum.
bool ends_in_position(Value* part, unsigned row) {
  return all_of(part->users(), [&](User* user) {
    if (isa<ZExtInst>(user) || is_block_start(user, row)) return ends_in_position(user, row);
    auto is_sum = [&](unsigned first) {
      return is_block_start(user->getOperand(first), row) && is_widened(user->getOperand(1 - first), Special::ThreadX);
    };
    return is_addition(user) && (is_sum(0) || is_sum(1));
  });
}

}  // namespace

bool can_join_blocks(Function& kernel, std::array<uint32_t, 3> block) {
  constexpr Primitive kHarmless[] = {Primitive::Special,         Primitive::GridId,       Primitive::VariableAddress,
                                     Primitive::ParameterWindow, Primitive::LocalAddress, Primitive::FaultIf,
                                     Primitive::DotBytes,        Primitive::OddFma};
  if (!isPowerOf2_32(block[0]) || block[1] == 0 || block[2] == 0) return false;
  bool has_position = false;
  for (Instruction& instruction : instructions(kernel)) {
    if (auto access = ThreadAccess::of(instruction); access && access->space() == Space::Shared) return false;
    if (is_thread_call(&instruction)) return false;
    if (auto primitive = primitive_of(&instruction); primitive && !is_contained(kHarmless, *primitive)) return false;
    if (!is_special(&instruction, Special::BlockX) && !is_special(&instruction, Special::ThreadX)) continue;
    if (!ends_in_position(&instruction, block[0])) return false;
    has_position = true;
  }
  return has_position;
}

void restore_thread_index(Function& kernel) {
  for (Instruction* block : to_vector(make_pointer_range(instructions(kernel)))) {
    if (!is_special(block, Special::BlockX)) continue;
    IRBuilder<> builder(block->getNextNode());
    Value* thread =
        call_primitive(builder, Primitive::Special, builder.getInt32(static_cast<uint32_t>(Special::ThreadX)));
    Value* sum = builder.CreateAdd(block, thread);
    block->replaceUsesWithIf(sum, [&](Use& use) { return use.getUser() != sum; });
  }
}

}  // namespace heddle::compiler::simd
