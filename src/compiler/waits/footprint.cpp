#include "compiler/waits/footprint.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include <numeric>

#include "compiler/memory_operands.h"

namespace heddle::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

/// A term that could be larger than any shared memory says nothing. It is taken to span a warp's worth of elements.
constexpr uint64_t kLargestTerm = 1 << 18, kElementsOfAnUnknownTerm = 32;
constexpr size_t kMostVisited = 64;  ///< Keeps the pass linear.

void split_sum(Value* value, int64_t& constant, SmallVectorImpl<Value*>& terms) {
  Value *left = nullptr, *right = nullptr;
  if (auto* number = dyn_cast<ConstantInt>(value)) {
    constant += static_cast<int32_t>(number->getValue().getLoBits(32).getZExtValue());
  } else if (match(value, m_ZExtOrSExt(m_Value(left)))) {
    split_sum(left, constant, terms);
  } else if (terms.size() < kMostVisited && match(value, m_AddLike(m_Value(left), m_Value(right)))) {
    split_sum(left, constant, terms);
    split_sum(right, constant, terms);
  } else {
    terms.push_back(value);
  }
}

bool is_thread_index(Value* value) {
  return primitive_of(value) == Primitive::Special &&
         is_contained({Special::ThreadX, Special::ThreadY, Special::ThreadZ, Special::Lane, Special::Warp},
                      static_cast<Special>(constant_operand(*cast<CallInst>(value), 0)));
}

}  // namespace

Footprint::Footprint(Instruction& access, const LoopInfo& loops,
                     const SmallPtrSetImpl<const BasicBlock*>& barrier_loops)
    : address(address_of(access)) {
  const DataLayout& layout = access.getDataLayout();
  uint64_t bytes = layout.getTypeStoreSize(isa<StoreInst>(access) ? getLoadStoreType(&access) : access.getType()),
           extent = bytes;
  split_sum(address, start, terms);
  for (Value* term : terms) {
    KnownBits known = computeKnownBits(term, layout);
    uint64_t most = known.getMaxValue().getLimitedValue(kLargestTerm), factor = 0;
    extent += most < kLargestTerm ? most : kElementsOfAnUnknownTerm * bytes;
    if (!match(term, m_Mul(m_Value(), m_ConstantInt(factor))) || factor > kLargestTerm)
      factor = uint64_t{1} << std::min(known.countMinTrailingZeros(), 18U);
    multiple = std::gcd(multiple, static_cast<int64_t>(factor));
  }
  end = start + static_cast<int64_t>(extent);

  SmallSetVector<Value*, 16> sources(terms.begin(), terms.end());
  bool is_carried = false;
  for (size_t next = 0; next < sources.size() && next < kMostVisited; next++) {
    auto* source = dyn_cast<Instruction>(sources[next]);
    if (!source) continue;
    bool is_data = pointer_of(*source) ? space_of(*source) != Space::Parameter : source->mayHaveSideEffects();
    is_per_thread |= is_data || is_thread_index(source);
    is_plain &= !is_data;
    is_carried |= isa<PHINode>(source) && loops.isLoopHeader(source->getParent());
    rotates |= isa<PHINode>(source) && barrier_loops.contains(source->getParent());
    if (!is_data) sources.insert_range(source->operand_values());
  }
  is_plain &= !(is_carried && is_per_thread);
}

bool Footprint::may_be_another_lanes(const Footprint& other) const {
  if (!overlaps(other) || (!is_per_thread && !other.is_per_thread) || address == other.address) return false;
  return terms != other.terms || (start != other.start && (start - other.start) % multiple == 0);
}

}  // namespace heddle::compiler
