#include "compiler/waits/releases.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/memory_operands.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;
using Sources = SmallSetVector<Value*, 16>;

/// `value`, and what it is made from by instructions that `is_followed`.
Sources sources_of(Value* value, function_ref<bool(Instruction&)> is_followed) {
  Sources sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); next++)
    if (auto* step = dyn_cast<Instruction>(sources[next]); step && is_followed(*step))
      sources.insert_range(step->operand_values());
  return sources;
}

Sources terms(Instruction& access) {
  return sources_of(address_of(access), [](Instruction& step) {
    return isa<PHINode, SelectInst>(step) || match(&step, m_AddLike(m_Value(), m_Value()));
  });
}

/// Also through a generic address, as in a function that was not inlined until now.
bool is_to_shared(Instruction& access) {
  return space_of(access) == Space::Shared ||
         any_of(terms(access), [](Value* term) { return primitive_of(term) == Primitive::SharedWindow; });
}

/// Whether both addresses are offsets from one pointer. Shared memory counts as one array.
bool is_in_same_array(Instruction& first, Instruction& second) {
  if (is_to_shared(first) && is_to_shared(second)) return true;
  if (space_of(first) == Space::Shared || space_of(second) == Space::Shared) return false;
  Sources others = terms(second);
  return any_of(terms(first), [&](Value* term) {
    return (isa<LoadInst, Argument>(term) || primitive_of(term) == Primitive::VariableAddress) && others.contains(term);
  });
}

/// Whether `write` puts back a constant, as an unlock does, and as neither an insertion nor a count does.
bool frees(Instruction& write, Instruction& taker) {
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&write)) {
    auto* taking = dyn_cast<AtomicCmpXchgInst>(&taker);
    return isa<Constant>(swap->getNewValOperand()) &&
           (!taking || swap->getNewValOperand() == taking->getCompareOperand());
  }
  auto* update = dyn_cast<AtomicRMWInst>(&write);
  if (!update) return isa<Constant>(write.getOperand(0));
  return update->getOperation() == AtomicRMWInst::And ||
         (update->getOperation() == AtomicRMWInst::Xchg && isa<Constant>(update->getValOperand()));
}

/// Whether a write outside `loop` that passes `test` is to the array of `read`.
bool is_written_elsewhere(Instruction& read, const Cycle& loop, function_ref<bool(Instruction&)> test) {
  return any_of(instructions(read.getFunction()), [&](Instruction& write) {
    return pointer_of(write) && !isa<LoadInst>(write) && !loop.contains(write.getParent()) && test(write) &&
           is_in_same_array(read, write);
  });
}

/// A plain store unlocks only after a fence.
bool is_freed_elsewhere(Instruction& taker, const Cycle& loop) {
  bool has_fence = any_of(instructions(taker.getFunction()), IsaPred<FenceInst>);
  return is_written_elsewhere(
      taker, loop, [&](Instruction& write) { return (has_fence || is_synchronising(write)) && frees(write, taker); });
}

/// A load, or an atomic that stands for one, such as `atomicAdd(p, 0)`, or `atomicMin(p, 1)` on a flag.
bool only_reads(Instruction& read) {
  using Update = AtomicRMWInst;
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&read)) return swap->getCompareOperand() == swap->getNewValOperand();
  auto* update = dyn_cast<Update>(&read);
  if (update && is_contained({Update::Min, Update::Max, Update::UMin, Update::UMax}, update->getOperation()))
    return isa<Constant>(update->getValOperand());
  return !update || (match(update->getValOperand(), m_Zero()) &&
                     is_contained({Update::Add, Update::Or, Update::Xor}, update->getOperation()));
}

/// Whether `read` writes a constant, as the taking of a lock does, and as the insertion of a key does not.
bool takes_a_lock(Instruction& read) {
  if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&read)) return isa<Constant>(swap->getNewValOperand());
  auto* update = dyn_cast<AtomicRMWInst>(&read);
  return update && update->getOperation() == AtomicRMWInst::Xchg && isa<Constant>(update->getValOperand());
}

/// Whether the loop computes `address` from a counter that it cuts down to a range, sets back, or moves by what it
/// reads. A walk along links is neither, and counts only if they `may_be_a_ring`.
bool may_come_again(Value* address, const Cycle& loop, bool may_be_a_ring) {
  auto is_inside = [&](Value* value) {
    return isa<Instruction>(value) && loop.contains(cast<Instruction>(value)->getParent());
  };
  auto is_arithmetic = [&](Instruction& step) { return is_inside(&step) && !pointer_of(step); };
  Sources sources = sources_of(address, is_arithmetic);
  auto is_cut = [&](Value* value) {
    // A remainder by a constant comes as a product and a shift.
    constexpr unsigned kCuts[] = {Instruction::LShr, Instruction::AShr, Instruction::URem,
                                  Instruction::SRem, Instruction::UDiv, Instruction::SDiv,
                                  Instruction::And,  Instruction::Xor,  Instruction::Select};
    if (!is_inside(value)) return false;
    auto* step = cast<Instruction>(value);
    return is_contained(kCuts, step->getOpcode()) || (isa<PHINode>(step) && step->getParent() != loop.getHeader());
  };
  auto is_read = [&](Value* value) { return is_inside(value) && pointer_of(*cast<Instruction>(value)); };
  auto is_counter = [&](Value* value) {
    return isa<PHINode>(value) && is_inside(value) && any_of(cast<PHINode>(value)->incoming_values(), [&](Value* next) {
             return sources_of(next, is_arithmetic).contains(value);
           });
  };
  return any_of(sources, is_read) ? may_be_a_ring || any_of(sources, is_counter) : any_of(sources, is_cut);
}

}  // namespace

bool is_lock_by_addition(AtomicRMWInst& update, const Cycle& loop) {
  auto asks_if_first = [&](User* user) {
    const APInt* bound = nullptr;
    auto* test = dyn_cast<ICmpInst>(user);
    return test && (test->isEquality() || (match(test->getOperand(1), m_APInt(bound)) && bound->abs().ule(2)));
  };
  return any_of(update.users(), asks_if_first) && is_freed_elsewhere(update, loop);
}

bool goes_round_for_release(Instruction& read, const Cycle& loop) {
  auto posts = [](Instruction& write) { return is_synchronising(write) && !isa<AtomicCmpXchgInst>(write); };
  return may_come_again(address_of(read), loop, takes_a_lock(read) && !only_reads(read)) &&
         (only_reads(read) ? is_written_elsewhere(read, loop, posts) : is_freed_elsewhere(read, loop));
}

bool may_be_a_flag(Instruction& load, const Cycle& loop, bool in_doubt) {
  return is_written_elsewhere(load, loop, [&](Instruction& write) {
    return in_doubt || is_synchronising(write) || address_of(write) == address_of(load);
  });
}

}  // namespace heddle::compiler
