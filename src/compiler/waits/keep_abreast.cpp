// Between warps, the usual mistake is one barrier too few between two block-wide sums:
//
//   parts[warp] = warp_sum(a);  __syncthreads();  x = warp_sum(parts[lane]);
//   parts[warp] = warp_sum(b);  __syncthreads();  y = warp_sum(parts[lane]);
//
// On a GPU every warp has read `parts` long before the first has done its shuffles and writes there again. So from each
// store this looks back, as far as the last barrier, for a load of the same place that a GPU would have done by then:
// one with a slow instruction after it, or a broadcast, which a program makes as soon as it is past the barrier. The
// yield goes where the whole block passes, so the SIMD scheduler can mostly make it a barrier.
//
// The other is no barrier between clearing a table and using it. Every warp has cleared its part by the time that the
// first has had an answer from global memory. So a yield also goes before a use that has such a load before it.
//
// Within a warp, it is a missing `__syncwarp`. From each store this looks ahead for a load of another lane's element.
// Any warp operation there makes a gang a whole warp, and makes fibers wait for each other.
#include "compiler/waits/keep_abreast.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "abi/kernel_abi.h"
#include "compiler/memory_operands.h"
#include "compiler/waits/footprint.h"

namespace heddle::compiler {
namespace {

using namespace llvm;

bool is_barrier(Instruction& instruction) {
  return primitive_of(&instruction) == Primitive::Barrier || primitive_of(&instruction) == Primitive::BarrierCount;
}

bool is_yield(Instruction* instruction) { return instruction && primitive_of(instruction) == Primitive::Yield; }

bool is_slow(Instruction& instruction) {
  if (primitive_of(&instruction) == Primitive::Shuffle || primitive_of(&instruction) == Primitive::Reduce) return true;
  return pointer_of(instruction) && !isa<StoreInst>(instruction) && space_of(instruction) == Space::Global;
}

enum class Direction : uint8_t { Back, Ahead };

/// Visits the instructions on each path from `start`, nearest first, until `visit` returns false.
void walk(Instruction& start, Direction direction, function_ref<bool(Instruction&)> visit) {
  bool back = direction == Direction::Back;
  auto step = [&](Instruction* from) { return back ? from->getPrevNode() : from->getNextNode(); };
  SmallPtrSet<BasicBlock*, 16> seen;
  SmallVector<std::pair<BasicBlock*, Instruction*>> work = {{start.getParent(), step(&start)}};
  while (!work.empty()) {
    auto [block, next] = work.pop_back_val();
    while (next && visit(*next)) next = step(next);
    if (next) continue;
    for (BasicBlock* other : back ? to_vector<2>(predecessors(block)) : to_vector<2>(successors(block)))
      if (seen.insert(other).second) work.emplace_back(other, back ? &other->back() : &other->front());
  }
}

class Pacer {
 public:
  Pacer(Function& function, bool is_one_warp) : dominators_(function), loops_(dominators_), is_one_warp_(is_one_warp) {
    SmallPtrSet<const BasicBlock*, 8> barrier_loops;
    for (Instruction& instruction : instructions(function)) {
      positions_.try_emplace(&instruction, positions_.size());
      if (!is_barrier(instruction)) continue;
      barriers_.push_back(&instruction);
      for (Loop* loop = loops_.getLoopFor(instruction.getParent()); loop; loop = loop->getParentLoop())
        barrier_loops.insert(loop->getHeader());
    }
    for (Instruction& instruction : instructions(function))
      if (isa<LoadInst, StoreInst, AtomicRMWInst>(instruction) && space_of(instruction) == Space::Shared)
        footprints_.try_emplace(&instruction, instruction, loops_, barrier_loops);
  }

  void run() {
    for (auto& [access, footprint] : footprints_) {
      if (isa<StoreInst>(access) && !is_one_warp_) {
        hold_warps(*access, footprint);
        hold_users(*access, footprint);
      }
      if (isa<StoreInst>(access) || is_one_warp_) hold_lanes(*access, footprint);
    }
  }

 private:
  const Footprint* footprint_of(Instruction& instruction) const {
    const auto* found = footprints_.find(&instruction);
    return found == footprints_.end() ? nullptr : &found->second;
  }

  /// Of instructions that were there at the start. LLVM would number a block again after each one that is added to it.
  bool dominates(Instruction* first, Instruction* second) const {
    if (first->getParent() == second->getParent()) return positions_.at(first) < positions_.at(second);
    return dominators_.dominates(first->getParent(), second->getParent());
  }

  /// Whether the threads that come to `place` all go on to a barrier of its own loop, as far as dominance shows.
  bool leads_to_barrier(Instruction* place) const {
    Loop* loop = loops_.getLoopFor(place->getParent());
    BasicBlock* latch = loop ? loop->getLoopLatch() : nullptr;
    bool is_on_every_trip = latch && dominators_.dominates(place->getParent(), latch);
    return any_of(reverse(barriers_), [&](Instruction* barrier) {
      return loops_.getLoopFor(barrier->getParent()) == loop && (is_on_every_trip || dominates(place, barrier));
    });
  }

  /// The last place on the way to `store` that the whole block passes, or null.
  Instruction* common_place_before(Instruction& store) const {
    Instruction* place = &store;
    for (DomTreeNode* node = dominators_[store.getParent()]; node && !leads_to_barrier(place);) {
      node = node->getIDom();
      place = node ? node->getBlock()->getTerminator() : nullptr;
    }
    return place;
  }

  void hold_warps(Instruction& store, const Footprint& written) {
    Instruction* place = written.rotates || barriers_.empty() ? nullptr : common_place_before(store);
    if (!place) return;
    bool has_slow = false, has_broadcast = false, has_other = false, is_in_place = false;
    walk(*place, Direction::Back, [&](Instruction& earlier) {
      has_slow |= is_slow(earlier);
      const Footprint* read = isa<LoadInst>(earlier) ? footprint_of(earlier) : nullptr;
      if (read && !read->rotates && read->overlaps(written)) {
        (read->is_per_thread ? has_other : has_broadcast) = true;
        is_in_place |= read->address == written.address;
      }
      return !is_barrier(earlier) && !is_yield(&earlier);
    });
    if (has_broadcast || (has_other && has_slow && !is_in_place)) call_before(*place, Primitive::Yield);
  }

  void hold_users(Instruction& store, const Footprint& written) {
    if (written.rotates || !written.is_plain) return;
    bool has_waited = false;
    walk(store, Direction::Ahead, [&](Instruction& later) {
      has_waited |= isa<LoadInst>(later) && space_of(later) == Space::Global;
      const Footprint* used = has_waited && !isa<StoreInst>(later) ? footprint_of(later) : nullptr;
      bool may_meet = used && !used->rotates && (used->is_plain || isa<AtomicRMWInst>(later)) &&
                      used->may_be_another_lanes(written);
      Instruction* place = may_meet ? common_place_before(later) : nullptr;
      if (place && !dominates(place, &store) && !is_yield(place->getPrevNode())) call_before(*place, Primitive::Yield);
      return !may_meet && !is_barrier(later) && !is_yield(&later) && primitive_of(&later) != Primitive::SyncWarp;
    });
  }

  /// A block of one warp is often written with no barrier at all, so there any two accesses that may meet are ordered.
  void hold_lanes(Instruction& first, const Footprint& touched) {
    if (first.isVolatile()) return;
    walk(first, Direction::Ahead, [&](Instruction& later) {
      auto* call = dyn_cast<CallInst>(&later);
      if (later.isVolatile() || (call && call->isConvergent())) return false;
      const Footprint* other = later.getOpcode() != first.getOpcode() ? footprint_of(later) : nullptr;
      if (!other || !other->may_be_another_lanes(touched) || (!is_one_warp_ && !(touched.is_plain && other->is_plain)))
        return true;
      call_before(later, Primitive::ActiveMask);
      return false;
    });
  }

  static void call_before(Instruction& place, Primitive primitive) {
    IRBuilder<> builder(&place);
    call_primitive(builder, primitive);
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  bool is_one_warp_;
  DenseMap<Instruction*, unsigned> positions_;
  SmallVector<Instruction*> barriers_;
  MapVector<Instruction*, Footprint> footprints_;
};

}  // namespace

void keep_abreast(Module& module, const Options& options) {
  uint32_t threads = options.block[0] * options.block[1] * options.block[2];
  if (threads == 1) return;
  for (Function& function : module)
    if (!function.isDeclaration()) Pacer(function, threads != 0 && threads <= abi::kWarpSize).run();
}

}  // namespace heddle::compiler
