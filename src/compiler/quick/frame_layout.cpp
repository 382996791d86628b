// A value lives from its instruction to its last use, and on to the end of each loop that starts in between:
//
//   a = ...                 a
//   loop:  b = a + 1        a b
//          use(b)           a b
//          c = ...          a   c      takes the slot of `b`, but not of `a`, which the next trip needs
//          br loop          a
//
// A *loop* here is the stretch from a block to the last branch back to it, lengthened so that loops nest. That holds in
// irreducible code too: a way from a value to a use stays among the blocks that the value dominates, which all lie
// after it, so it can come back from beyond the last use only by such a branch.
#include "compiler/quick/frame_layout.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include <array>
#include <queue>

#include "abi/quick_abi.h"
#include "compiler/quick/slots.h"

namespace heddle::compiler::quick {

using namespace llvm;

FrameLayout::FrameLayout(Function& function) : data_(function.getDataLayout()), bytes_(sizeof(abi::QuickFrame)) {
  append_range(blocks_, ReversePostOrderTraversal<Function*>(&function));
  positions_.reserve(function.getInstructionCount());
  uint32_t position = 0;
  for (BasicBlock* block : blocks_) {
    uint32_t first = position;
    for (Instruction& instruction : *block) positions_[&instruction] = position++;
    block_spans_[block] = {first, position - 1};
  }
  find_loops();
  for (BasicBlock* block : blocks_)
    for (Instruction& instruction : *block)
      if (!instruction.getType()->isVoidTy())
        lives_.push_back({&instruction, positions_.at(&instruction), life_of(instruction)});

  slots_.reserve(lives_.size() + function.arg_size());
  slots_[function.getArg(0)] = offsetof(abi::QuickFrame, worker);
  slots_[function.getArg(1)] = offsetof(abi::QuickFrame, first);
  slots_[function.getArg(2)] = offsetof(abi::QuickFrame, count);
  assign_slots();
}

void FrameLayout::find_loops() {
  for (BasicBlock* block : blocks_) {
    uint32_t first = block_spans_.at(block).first;
    std::optional<uint32_t> last;
    for (BasicBlock* source : predecessors(block))
      if (uint32_t end = block_spans_.at(source).last; end >= first) last = std::max(last.value_or(0), end);
    if (!last) continue;
    loop_heads_.push_back(block);
    loops_.push_back({{first, *last}});
  }
  std::vector<Loop*> outermost;
  for (Loop& loop : reverse(loops_)) {
    for (; !outermost.empty() && outermost.back()->span.first <= loop.span.last; outermost.pop_back()) {
      loop.span.last = std::max(loop.span.last, outermost.back()->span.last);
      outermost.back()->outer = &loop;
    }
    outermost.push_back(&loop);
  }
  const Loop* current = nullptr;
  auto next = loops_.begin();
  for (uint32_t position = 0; position < positions_.size(); position++) {
    while (current && current->span.last < position) current = current->outer;
    if (next != loops_.end() && next->span.first == position) current = &*next++;
    innermost_.push_back(current);
  }
}

FrameLayout::Span FrameLayout::life_of(Instruction& value) const {
  uint32_t made = positions_.at(&value);
  Span life{made, made};
  for (Use& use : value.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    auto* phi = dyn_cast<PHINode>(user);
    life.last = std::max(life.last, phi ? block_spans_.at(phi->getIncomingBlock(use)).last : positions_.at(user));
  }
  for (const Loop* loop = innermost_[life.last]; loop && loop->span.first > made; loop = loop->outer)
    life.last = loop->span.last;
  if (auto* phi = dyn_cast<PHINode>(&value)) {
    for (BasicBlock* source : phi->blocks()) {
      uint32_t end = block_spans_.at(source).last;
      life = {std::min(life.first, end), std::max(life.last, end)};
    }
  }
  return life;
}

uint32_t FrameLayout::allot(uint64_t bytes, Align alignment) {
  uint64_t offset = alignTo(bytes_, alignment);
  bytes_ = offset + bytes;
  return offset;
}

void FrameLayout::assign_slots() {
  struct Held {
    uint32_t last, slot;
    uint64_t bytes;
    auto operator<=>(const Held&) const = default;
  };
  std::priority_queue<Held, std::vector<Held>, std::greater<>> held;
  std::array<std::vector<uint32_t>, 32> free;  // By the logarithm of their size.
  auto start = [](const Life& life) { return std::pair(life.span.first, life.made); };
  std::ranges::sort(lives_, {}, start);
  for (auto [value, made, span] : lives_) {
    for (; !held.empty() && held.top().last < span.first; held.pop())
      free[Log2_64(held.top().bytes)].push_back(held.top().slot);
    uint64_t bytes = slot_bytes(value->getType(), data_);
    std::vector<uint32_t>& fitting = free[Log2_64(bytes)];
    if (fitting.empty()) fitting.push_back(allot(bytes, slot_alignment(bytes)));
    held.push({span.last, slots_[value] = fitting.back(), bytes});
    fitting.pop_back();
    if (auto* variable = dyn_cast<AllocaInst>(value)) {
      assert(variable->isStaticAlloca() && variable->getAlign() <= alignof(abi::QuickFrame));
      storage_[variable] = allot(*variable->getAllocationSize(data_), variable->getAlign());
    }
  }
}

std::vector<Instruction*> FrameLayout::kept_at(const BasicBlock* block) const {
  uint32_t start = block_spans_.at(block).first;
  std::vector<Instruction*> kept;
  for (auto [value, made, span] : lives_)
    if (made < start && span.last >= start) kept.push_back(value);
  return kept;
}

}  // namespace heddle::compiler::quick
