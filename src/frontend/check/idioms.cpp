#include "frontend/check/idioms.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "frontend/check/origins.h"
#include "frontend/device_limits.h"

namespace heddle::frontend::check {
namespace {

using namespace llvm;
using namespace abi;
using namespace PatternMatch;

constexpr int kDeepest = 8;

/// Where a value, or what is computed from it nearby, ends up.
struct Destinations {
  bool branch = false, store = false, expected_value = false;
};

bool is_expected_value(const Use& use) {
  if (isa<AtomicCmpXchgInst>(use.getUser())) return use.getOperandNo() == 1;
  auto* call = dyn_cast<CallInst>(use.getUser());
  if (call && call->getCalledOperand()->getName().starts_with("llvm.nvvm.atomic.cas.")) return use.getOperandNo() == 1;
  return call && call->isInlineAsm() && assembly_compares_and_swaps(*call);
}

Destinations destinations_of(Instruction& read) {
  constexpr size_t kMostVisited = 64;
  Destinations found;
  SmallSetVector<Value*, 16> values;
  values.insert(&read);
  for (size_t i = 0; i < std::min(values.size(), kMostVisited); ++i) {
    for (Use& use : values[i]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      found.branch |= isa<BranchInst, SwitchInst>(user);
      found.store |= isa<StoreInst>(user);
      found.expected_value |= is_expected_value(use);
      if (!user->mayReadOrWriteMemory()) values.insert(user);
    }
  }
  return found;
}

bool is_invariant(const Value* value, const Loop& loop, int depth = 0) {
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction)) return true;
  return !isa<PHINode>(value) && depth < kDeepest &&
         all_of(instruction->operand_values(), [&](const Value* each) { return is_invariant(each, loop, depth + 1); });
}

bool are_computed_alike(const Value* a, const Value* b, int depth = 0) {
  if (a == b) return true;
  const auto *first = dyn_cast<Instruction>(a), *second = dyn_cast<Instruction>(b);
  if (!first || !second || isa<PHINode, AllocaInst>(a) || depth > kDeepest || !first->isSameOperationAs(second))
    return false;
  return all_of(seq(first->getNumOperands()),
                [&](unsigned i) { return are_computed_alike(first->getOperand(i), second->getOperand(i), depth + 1); });
}

/// Whether a value's arithmetic needs all its bytes, unlike that which picks fields out of a word.
bool is_computed_with_whole(const Instruction& read) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&read))
    return !is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::And, AtomicRMWInst::Or, AtomicRMWInst::Xor},
                         update->getOperation());
  return isa<LoadInst>(read) && !read.getType()->isVectorTy() && any_of(read.users(), [](const User* user) {
           const auto* step = cast<Instruction>(user);
           return (step->isBinaryOp() && !step->isShift() && !step->isBitwiseLogicOp()) ||
                  isa<CmpInst, SExtInst, SIToFPInst, UIToFPInst, FPExtInst, GetElementPtrInst>(step);
         });
}

class Idioms {
 public:
  Idioms(Function& function, ListedOperations& operations)
      : operations_(operations), dominators_(function), loops_(dominators_) {
    for (auto& [instruction, operation] : operations)
      if (operation.site.event == CheckEvent::Update && operation.pointer)
        updates_.emplace_back(instruction, operation.pointer);
  }

  void run() {
    bool has_lock = find_locks();
    for (auto& [instruction, operation] : operations_) {
      uint32_t& flags = operation.site.flags;
      if (!operation.pointer || operation.is_left_to_ptx) continue;
      if (operation.site.event == CheckEvent::Load && !(flags & kSiteAtomic)) classify_read(*instruction, operation);
      if (operation.site.event != CheckEvent::Store && is_computed_with_whole(*instruction)) flags |= kSiteNeedsAll;
      if (operation.gives_value && (has_lock || flags & (kSiteAtomic | kSiteVolatile)) && decides(*instruction, true))
        flags |= kSiteDecides;
    }
  }

 private:
  /// A volatile read that only watches a flag and the first guess of a compare-and-swap loop count as atomic. A look at
  /// whether an atomic operation is worth making is a peek.
  void classify_read(Instruction& read, Operation& operation) const {
    uint32_t& flags = operation.site.flags;
    if (!(flags & kSiteVolatile) && updates_.empty()) return;
    Destinations destinations = destinations_of(read);
    const Loop* loop = loops_.getLoopFor(read.getParent());
    bool watches = flags & kSiteVolatile && destinations.branch &&
                   (!destinations.store || (loop && is_invariant(operation.pointer, *loop)));
    if (watches || destinations.expected_value) {
      flags = (flags & ~kSiteVolatile) | kSiteAtomic | kSiteRelaxed;
    } else if (destinations.branch && !destinations.store && any_of(updates_, [&](auto update) {
                 return dominators_.dominates(&read, update.first) &&
                        are_computed_alike(operation.pointer, update.second);
               })) {
      flags |= kSiteMayPeek;
    }
  }

  /// A lock is a word that one operation changes from 0 to a constant, and that another sets to 0 again.
  bool find_locks() {
    auto new_value = [](const Operation& operation) {
      uint32_t flags = operation.site.flags;
      bool replaces = operation.site.event == CheckEvent::Store || flags & (kSiteCompares | kSiteNoValue);
      bool is_strong = operation.pointer && !operation.is_left_to_ptx && flags & (kSiteAtomic | kSiteVolatile);
      return replaces && is_strong ? dyn_cast_or_null<ConstantInt>(operation.operand) : nullptr;
    };
    bool has_lock = false;
    for (auto& [taker, take] : operations_) {
      ConstantInt* taken = new_value(take);
      if (!taken || taken->isZero() || !take.gives_value ||
          !(isa<AtomicCmpXchgInst>(taker) || taker->getType()->isIntegerTy()) ||
          (take.site.flags & kSiteCompares && !(take.expected && match(take.expected, m_Zero()))))
        continue;
      for (auto& [freer, free] : operations_) {
        ConstantInt* freed = new_value(free);
        if (!freed || !freed->isZero() || !are_computed_alike(take.pointer, free.pointer)) continue;
        take.site.flags |= kSiteTakesLock;
        free.site.flags |= kSiteFreesLock;
        has_lock = true;
      }
    }
    return has_lock;
  }

  /// Whether a value may go into a branch or an address. In doubt it does.
  bool decides(Instruction& read, bool follows_global_memory) {
    constexpr size_t kMostVisited = 256;
    SmallSetVector<Value*, 16> values;
    values.insert(&read);
    for (size_t i = 0; i < values.size(); ++i) {
      for (Use& use : values[i]->uses()) {
        auto* user = cast<Instruction>(use.getUser());
        auto* store = dyn_cast<StoreInst>(user);
        if (store && use.getOperandNo() == 0 && !store->isVolatile() && !store->isAtomic()) {
          if (may_decide_later(store->getPointerOperand(), follows_global_memory)) return true;
        } else if (user->isTerminator() || user->mayReadOrWriteMemory() || values.size() > kMostVisited) {
          return true;
        } else {
          values.insert(user);
        }
      }
    }
    return false;
  }

  /// What is stored through a parameter decides only if a read through the same one does.
  bool may_decide_later(Value* pointer, bool follows_global_memory) {
    return any_of(roots_of(pointer), [&](Value* root) {
      if (is_local(root) || root->getType()->getPointerAddressSpace() == kSharedSpace ||
          !isa<Argument, GlobalVariable>(root))
        return true;
      if (!follows_global_memory) return false;
      if (auto known = deciding_roots_.find(root); known != deciding_roots_.end()) return known->second;
      bool is_deciding = any_of(operations_, [&](auto& each) {
        return each.second.gives_value && each.second.site.event == CheckEvent::Load && each.second.pointer &&
               is_contained(roots_of(each.second.pointer), root) && decides(*each.first, false);
      });
      return deciding_roots_[root] = is_deciding;
    });
  }

  ListedOperations& operations_;
  DominatorTree dominators_;
  LoopInfo loops_;
  SmallVector<std::pair<Instruction*, Value*>> updates_;
  DenseMap<Value*, bool> deciding_roots_;
};

}  // namespace

void recognise_idioms(Function& function, ListedOperations& operations) { Idioms(function, operations).run(); }

}  // namespace heddle::frontend::check
