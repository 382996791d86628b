// A locked instruction for each lane is the last resort. From the cheapest:
//
//   atomicAdd(total, x)          lanes are summed, and the worker keeps the sum until its blocks are done
//   atomicAdd(&bins[x], 1)       the worker keeps a small table of sums by address
//   old = atomicAdd(next, 1)     the gang adds its total, and each lane counts on from the old value
//   old = atomicMax(top, x)      lanes go in order on a copy, and one compare-and-swap publishes the outcome
//   anything in shared memory    a plain load and store for each lane, or for all if they are consecutive
//   anything, on a lone worker   the same
//
// The first two are for integers whose old value is unused, and only where `is_last_word` holds.
#include "compiler/simd/widen_atomics.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/flushing_add.h"
#include "compiler/simd/add_records.h"
#include "compiler/simd/lane_scalars.h"
#include "compiler/simd/reductions.h"
#include "compiler/warp_function.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

/// A table holds a histogram of bytes four times over, in 12 KB for 32-bit counts. Two fit a 32 KB L1 cache.
constexpr unsigned kTableSlots = 1024, kMostTables = 2;
/// A lock that all workers want counts as eight others, given here as a mask.
constexpr uint8_t kLocksOfOneAddress = 0xFF;

std::optional<Reduction> reduction_of(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  switch (update && update->use_empty() ? update->getOperation() : AtomicRMWInst::BAD_BINOP) {
    case AtomicRMWInst::Add: return Reduction::Add;
    case AtomicRMWInst::Min: return Reduction::SignedMin;
    case AtomicRMWInst::Max: return Reduction::SignedMax;
    case AtomicRMWInst::UMin: return Reduction::UnsignedMin;
    case AtomicRMWInst::UMax: return Reduction::UnsignedMax;
    case AtomicRMWInst::And: return Reduction::And;
    case AtomicRMWInst::Or: return Reduction::Or;
    case AtomicRMWInst::Xor: return Reduction::Xor;
    default: return std::nullopt;
  }
}

/// Whether no thread of the block could notice that `update` has not happened yet. The thread that makes it could, by
/// what it does later. So could any that passes a barrier, unless all threads meet that barrier at the same place: the
/// first may have reached it by another branch, or have left.
bool is_last_word(AtomicRMWInst& update, const Plan& plan, const Traversal& traversal) {
  auto notices = [&](Instruction& later) {
    auto access = ThreadAccess::of(later);
    if (!access) return isa<FenceInst>(later) || is_thread_call(&later) || primitive_of(&later) == Primitive::Service;
    return !access->is_private() && !access->is_invariant() && reduction_of(later) != reduction_of(update);
  };
  df_iterator_default_set<BasicBlock*> seen;
  auto is_noticed_after = [&](Instruction& start) {
    if (std::any_of(start.getIterator(), start.getParent()->end(), notices)) return true;
    for (BasicBlock* successor : successors(start.getParent()))
      for (BasicBlock* later : depth_first_ext(successor, seen))
        if (any_of(*later, notices)) return true;
    return false;
  };
  auto is_met_by_all = [&](Instruction& sync) {
    return is_barrier(sync) ? traversal.convergent_barriers : plan.has_all_lanes(plan.order.position(sync.getParent()));
  };
  return update.getOrdering() == AtomicOrdering::Monotonic && !is_noticed_after(update) &&
         none_of(instructions(update.getFunction()), [&](Instruction& sync) {
           return orders_memory(sync) && !is_met_by_all(sync) && is_noticed_after(sync);
         });
}

class Updater {
 public:
  Updater(GangValues& values, const ThreadAccess& access)
      : values_(values), b_(values.b), access_(access), rmw_(dyn_cast<AtomicRMWInst>(access.instruction)) {}

  void run() {
    bool at_one_address = values_.pattern(access_.address()).is_uniform() && access_.space() != Space::Local;
    auto reduction = reduction_of(*access_.instruction);
    bool can_wait = reduction && !values_.traversal.may_wait && access_.space() == Space::Global &&
                    is_last_word(*rmw_, values_.plan, values_.traversal);
    if (reduction && at_one_address && (b_.width > 1 || !can_wait || !has_room_for_table())) {
      Value* pointer = strided_place(values_, access_)->starts[0];
      Value* combined = reduce_lanes(b_, *reduction, values_.vector(rmw_->getValOperand()), values_.mask);
      if (can_wait) return values_.gang.deferred.emplace_back(b_, *rmw_, 1).add(b_, pointer, combined);
      return (void)update(pointer, {combined});
    }
    if (can_wait && has_room_for_table()) return defer_lanes();
    if (values_.pattern(access_.address()).is_varying() && update_from_scalars()) return;
    Values operands;
    for (Value* operand : drop_begin(access_.instruction->operands())) operands.push_back(values_.vector(operand));
    auto together = [&] { return listed(update_one_address(operands)); };
    auto apart = [&] { return update_apart(operands); };
    bool is_together = at_one_address && b_.width > 1 && access_.bytes() <= 8;
    Values old = is_together ? plainly_if_alone(b_.getInt8(kLocksOfOneAddress), together)
                             : plainly_if_alone(values_.mask, apart);
    if (!old.empty()) values_.define_vector(*access_.instruction, old[0]);
  }

  void run_record(ArrayRef<ThreadAccess> fields) {
    Values terms;
    for (const ThreadAccess& field : fields) terms.push_back(values_.vector(field.instruction->getOperand(1)));
    updates_ = fields.size();
    plainly_if_alone(values_.mask, [&] {
      if (!needs_lock()) return add_plainly(terms);
      for (auto [field, term] : zip_equal(fields, terms)) Updater(values_, field).update_lanes({term});
      return Values{};
    });
  }

 private:
  Values add_plainly(const Values& terms) {
    add_records(values_, access_, terms);
    return {};
  }

  Value* kept(Value* old) const { return access_.instruction->use_empty() ? nullptr : old; }
  static Values listed(Value* old) { return old ? Values{old} : Values{}; }
  bool needs_lock() const { return !access_.is_private() && !is_alone_; }
  AtomicOrdering ordering() const {
    return rmw_ ? rmw_->getOrdering() : cast<AtomicCmpXchgInst>(access_.instruction)->getMergedOrdering();
  }

  Value* updated(Value* old, ArrayRef<Value*> operands) {
    if (flushes_subnormals(*access_.instruction)) return flushing_sum(b_, old, operands[0]);
    if (rmw_) return buildAtomicRMWValue(rmw_->getOperation(), b_, old, operands[0]);
    return b_.CreateSelect(b_.CreateICmpEQ(old, operands[0]), operands[1], old);
  }

  Value* exchange(Value* pointer, Value* expected, Value* desired) {
    AtomicOrdering failure = AtomicCmpXchgInst::getStrongestFailureOrdering(ordering());
    return b_.CreateExtractValue(b_.CreateAtomicCmpXchg(pointer, expected, desired, {}, ordering(), failure), 0);
  }

  Value* update_plainly(Value* pointer, Type* type, function_ref<Value*(Value* old)> change) {
    Value* old = tag(b_.CreateAlignedLoad(type, pointer, Align(1)), memory_of(access_));
    // Another kernel or the host may be watching for it, so a loop must not keep it in a register.
    tag(b_.CreateAlignedStore(change(old), pointer, Align(1), /*isVolatile=*/is_alone_), memory_of(access_));
    return old;
  }

  bool may_go_alone() const {
    return !access_.is_private() && values_.traversal.may_run_alone && ordering() == AtomicOrdering::Monotonic;
  }
  Value* locks_saved() {
    return b_.CreatePtrAdd(values_.gang.argument(GangArgument::Worker),
                           b_.getInt64(offsetof(abi::Worker, locks_saved)));
  }
  Value* read_locks_saved() { return tag(b_.CreateLoad(b_.getInt64Ty(), locks_saved()), Memory::Saved); }

  /// Emits `body` for a worker that is alone.
  Values plainly(Value* lanes, function_ref<Values()> body) {
    values_.gang.gains_alone = true;
    SaveAndRestore alone(is_alone_, true);
    Value* saved = b_.CreateMul(b_.CreateZExt(b_.lane_count(lanes), b_.getInt64Ty()), b_.getInt64(updates_));
    Value* count = b_.CreateAdd(read_locks_saved(), saved);
    tag(b_.CreateStore(count, locks_saved()), Memory::Saved);
    return body();
  }

  /// Emits `body` with locks, and where that is allowed without them too.
  Values plainly_if_alone(Value* lanes, function_ref<Values()> body) {
    if (!may_go_alone()) return body();
    Value* is_alone =
        load_field(b_, b_.getInt32Ty(), values_.gang.argument(GangArgument::Worker), offsetof(abi::Worker, is_alone));
    return b_.choose(b_.CreateIsNotNull(is_alone), [&] { return plainly(lanes, body); }, body);
  }

  Values update_apart(const Values& operands) {
    std::optional<StridedPlace> place = strided_place(values_, access_);
    bool is_plain_sum = !needs_lock() && b_.width > 1 && flushes_subnormals(*access_.instruction) && rmw_->use_empty();
    auto by_lanes = [&](bool is_hot) {
      return is_hot && is_plain_sum ? add_plainly(operands) : listed(update_lanes(operands, is_hot));
    };
    if (needs_lock() || !rmw_ || !place || place->stride != access_.bytes()) return by_lanes(true);
    auto whole = [&] {
      unsigned segment = values_.layout.segment;
      Values old;
      for (auto [index, start] : enumerate(place->starts)) {
        Value* operand = b_.slice(operands[0], index * segment, segment);
        old.push_back(update_plainly(start, operand->getType(), [&](Value* before) {
          return flushes_subnormals(*rmw_) ? flushed_sum(b_, before, operand) : updated(before, operand);
        }));
      }
      return listed(kept(b_.concatenate(old)));
    };
    return b_.choose(b_.both(place->guard, b_.is_full(values_.mask)), whole, [&] { return by_lanes(false); });
  }

  Value* update(Value* pointer, ArrayRef<Value*> operands) {
    if (!needs_lock()) return update_plainly(pointer, access_.type, [&](Value* old) { return updated(old, operands); });
    if (flushes_subnormals(*access_.instruction)) return emit_flushing_add(b_, pointer, operands[0], ordering());
    return rmw_ ? b_.CreateAtomicRMW(rmw_->getOperation(), pointer, operands[0], {}, ordering())
                : exchange(pointer, operands[0], operands[1]);
  }

  Value* update_lanes(Values vectors, bool is_hot = true) {
    IndexedPlace place = indexed_place(values_, access_);
    vectors.push_back(place.index);
    auto one = [&](Value*, ArrayRef<Value*> lane) { return kept(update(place.at(b_, lane.back()), lane.drop_back())); };
    auto for_all = [&] { return listed(b_.for_all_lanes(vectors, one)); };
    auto for_active = [&] { return listed(b_.for_each_lane(values_.mask, vectors, one)); };
    // Idle lanes add nothing at an active lane's address. That spares the branch that ends a loop, which is
    // mispredicted.
    auto for_all_with_zeros = [&] {
      Value* active = b_.splat(b_.CreateExtractElement(place.index, b_.last_lane(values_.mask)));
      Value* terms = b_.blend(values_.mask, vectors[0], Constant::getNullValue(vectors[0]->getType()));
      return listed(b_.for_all_lanes({terms, b_.blend(values_.mask, place.index, active)}, one));
    };
    bool is_plain = !needs_lock() && is_hot, is_sum = rmw_ && rmw_->getOperation() == AtomicRMWInst::Add;
    Values old = is_plain && is_sum && values_.mask != b_.all_lanes()
                     ? b_.choose(b_.CreateICmpUGT(b_.lane_count(values_.mask), b_.getInt32(b_.width * 3 / 4)),
                                 for_all_with_zeros, for_active)
                     : b_.choose(is_plain ? b_.is_full(values_.mask) : b_.getFalse(), for_all, for_active);
    return old.empty() ? nullptr : old[0];
  }

  bool update_from_scalars() {
    LaneScalars scalars(values_, access_);
    if (access_.space() != Space::Shared || !rmw_ || !rmw_->use_empty() || !scalars.can_compute(access_.address()) ||
        !scalars.can_compute(rmw_->getValOperand()))
      return false;
    auto whole = [&] {
      for (unsigned lane = 0; lane < b_.width; lane++) {
        Value* offset = b_.CreateSExt(scalars.compute(access_.address(), lane), b_.getInt64Ty());
        update(b_.CreatePtrAdd(values_.gang.argument(GangArgument::Shared), offset),
               {scalars.compute(rmw_->getValOperand(), lane)});
      }
      return Values{};
    };
    b_.choose(b_.both(scalars.guard(), b_.is_full(values_.mask)), whole, [&] {
      update_lanes({values_.vector(rmw_->getValOperand())}, /*is_hot=*/false);
      return Values{};
    });
    return true;
  }

  Value* add_to_one_address(Value* pointer, Value* terms) {
    Value *zero = Constant::getNullValue(terms->getType()), *earlier = nullptr, *total = nullptr;
    if (Value* same = getSplatValue(terms)) {
      earlier = b_.CreateMul(b_.CreateZExtOrTrunc(b_.lanes_before(values_.mask), terms->getType()), terms);
      total = b_.CreateMul(b_.CreateZExtOrTrunc(b_.lane_count(values_.mask), access_.type), same);
    } else {
      Value* sums = terms = b_.blend(values_.mask, terms, zero);
      for (unsigned distance = 1; distance < b_.width; distance *= 2)
        sums = b_.CreateAdd(sums,
                            b_.CreateShuffleVector(zero, sums, createSequentialMask(b_.width - distance, b_.width, 0)));
      earlier = b_.CreateSub(sums, terms);
      total = b_.CreateExtractElement(sums, b_.width - 1);
    }
    return kept(b_.CreateAdd(b_.splat(update(pointer, {total})), earlier));
  }

  /// Takes the lanes in order on a copy of the value, and publishes the outcome if nobody came between.
  Value* update_one_address(const Values& vectors) {
    Value* pointer = strided_place(values_, access_)->starts[0];
    if (rmw_ && rmw_->getOperation() == AtomicRMWInst::Add) return add_to_one_address(pointer, vectors[0]);
    Type* bits = b_.getIntNTy(8 * access_.bytes());
    AllocaInst* running = b_.variable(access_.type);
    BasicBlock* attempt = b_.new_block("attempt");
    b_.CreateBr(attempt);
    b_.SetInsertPoint(attempt);
    LoadInst* before = b_.CreateLoad(bits, pointer);
    if (!access_.is_private()) before->setAtomic(AtomicOrdering::Monotonic);
    b_.CreateStore(b_.CreateBitCast(before, access_.type), running);
    Value* old = b_.for_each_lane(values_.mask, vectors, [&](Value*, ArrayRef<Value*> operands) {
      Value* seen = b_.CreateLoad(access_.type, running);
      b_.CreateStore(updated(seen, operands), running);
      return kept(seen);
    });
    Value* after = b_.CreateBitCast(b_.CreateLoad(access_.type, running), bits);
    if (!needs_lock()) {
      tag(b_.CreateStore(after, pointer, /*isVolatile=*/is_alone_), memory_of(access_));
      return old;
    }
    BasicBlock* done = b_.new_block();
    b_.CreateCondBr(b_.CreateICmpEQ(exchange(pointer, before, after), before), done, attempt);
    b_.SetInsertPoint(done);
    return old;
  }

  bool has_room_for_table() const {
    return count_if(values_.gang.deferred, [](const DeferredUpdate& other) { return other.slots > 1; }) < kMostTables;
  }

  void defer_lanes() {
    const DeferredUpdate& table = values_.gang.deferred.emplace_back(b_, *rmw_, kTableSlots);
    IndexedPlace place = indexed_place(values_, access_);
    auto evict = [&](Value* pointer, Value* total) {
      plainly_if_alone(/*lanes=*/b_.getInt32(1), [&] { return listed(kept(update(pointer, {total}))); });
    };
    Value* operand = values_.vector(rmw_->getValOperand());
    auto in_table = [&] {
      return listed(b_.for_each_lane(values_.mask, {place.index, operand}, [&](Value*, ArrayRef<Value*> lane) {
        table.add(b_, place.at(b_, lane[0]), lane[1], evict);
        return nullptr;
      }));
    };
    // Only a worker that is alone counts evictions. After a table's worth of them, the table is only in the way.
    Value* is_of_use = may_go_alone() ? b_.CreateICmpULT(read_locks_saved(), b_.getInt64(kTableSlots)) : b_.getTrue();
    b_.choose(is_of_use, in_table, [&] { return plainly(values_.mask, [&] { return update_apart({operand}); }); });
  }

  GangValues& values_;
  LaneBuilder& b_;
  const ThreadAccess& access_;
  AtomicRMWInst* rmw_;
  size_t updates_ = 1;     ///< That a lane makes.
  bool is_alone_ = false;  ///< In the code that is being emitted.
};

}  // namespace

void widen_updates(GangValues& values, ArrayRef<ThreadAccess> fields) {
  Updater updater(values, fields[0]);
  fields.size() == 1 ? updater.run() : updater.run_record(fields);
}

}  // namespace heddle::compiler::simd
