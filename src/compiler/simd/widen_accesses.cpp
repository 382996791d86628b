// Each access has a fast path for what is nearly always true (the guard holds, all lanes are active), and behind it
// slower paths that are right in every case and written to be small. For `if (i < n) x = a[i]`, with an `int i`:
//
//   if (i does not wrap within the gang && all lanes are active)   x = load <8 x float> at &a[first i]        whole
//   else if (i does not wrap)                                      x = the same load, under the mask          masked
//   else                                                           x = gather at each active lane's &a[i]     general
//
// The whole load is allowed because it reads just the bytes that the lanes would. With a short stride it also reads the
// gaps between them, but nothing before the first lane's element or after the last's.
#include "compiler/simd/widen_accesses.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/simd/lane_memory.h"
#include "compiler/simd/swizzles.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

class Accessor : LaneMemory {
 public:
  Accessor(GangValues& values, const ThreadAccess& access) : LaneMemory(values, access) {}

  void load() {
    if (values_.pattern(access_.instruction).is_flat()) return load_scalars();
    if (may_be_swizzled(values_.plan, access_, b_.target)) return load_swizzled();
    auto [place, indexed] = locate();
    auto general = [&] {
      return Values{gather(indexed ? *indexed : indexed_place(values_, access_), /*is_hot=*/!place || indexed)};
    };
    if (!place || segment_ == 1) return values_.define_vector(*access_.instruction, general()[0]);

    int64_t step = short_stride(place->stride, access_);
    auto whole = [&] {
      if (place->stride == 0)
        return Values{by_segment(
            [&](unsigned s) { return b_.CreateVectorSplat(segment_, load_plain(access_.type, place->starts[s])); })};
      if (step == 0) return Values{load_lanes([&](unsigned lane) { return place->at(b_, lane, segment_); })};
      return Values{by_segment([&](unsigned s) { return load_whole(place->starts[s], step); })};
    };
    auto masked = [&] { return Values{by_segment([&](unsigned s) { return load_masked(place->starts[s], s); })}; };
    auto few = [&](unsigned lanes) { return Values{load_leading(*place, lanes)}; };
    values_.define_vector(*access_.instruction, dispatch(*place, step == 1, few, whole, masked, general)[0]);
  }

  void store() {
    if (may_be_swizzled(values_.plan, access_, b_.target)) return store_swizzled();
    auto [place, indexed] = locate();
    if (place && values_.pattern(access_.address()).is_flat() && place->stride == 0 && !access_.is_ordered())
      return store_scalars(*place);
    Value* stored = values_.vector(access_.instruction->getOperand(0));
    int64_t step = place ? short_stride(place->stride, access_) : 0;
    bool is_dense = step == 1 || step == -1;
    if (!place && !is_for_a_few_lanes() && can_store_runs())
      return store_packed_or_in_runs(indexed ? *indexed : indexed_place(values_, access_), stored);
    auto general = [&] {
      scatter(indexed ? *indexed : indexed_place(values_, access_), stored,
              /*is_hot=*/(!place && !is_for_a_few_lanes()) || indexed);
      return Values{};
    };
    if (!place || (indexed && !is_dense) || access_.is_ordered()) return (void)general();

    auto few = [&](unsigned lanes) {
      if (step != 1) return store_apart(*place, stored, lanes);
      store_one(b_.slice(stored, 0, lanes), place->starts[0]);
      return Values{};
    };
    auto whole = [&] {
      if (!is_dense) return store_apart(*place, stored, b_.width);
      for (unsigned s = 0; s < place->starts.size(); s++) store_whole(place->starts[s], part(stored, s), step);
      return Values{};
    };
    auto masked = [&] {
      for (unsigned s = 0; s < place->starts.size(); s++) store_masked(place->starts[s], part(stored, s), s);
      return Values{};
    };
    dispatch(*place, step == 1, few, whole, masked, general);
  }

 private:
  using Path = function_ref<Values()>;

  std::pair<std::optional<StridedPlace>, std::optional<IndexedPlace>> locate() {
    std::optional<StridedPlace> place = strided_place(values_, access_);
    if (access_.is_ordered() && b_.width > 1) return {};
    if (place || is_for_a_few_lanes() || !(may_be_consecutive(values_.plan, access_.address()) || is_from_table()))
      return {place, std::nullopt};
    IndexedPlace indexed = indexed_place(values_, access_);
    return {guess_consecutive(values_, access_, indexed), indexed};
  }

  /// As in `x[neighbour[i]]`. Meshes and permutations are often in order for long stretches.
  bool is_from_table() const {
    using namespace PatternMatch;
    Instruction* index = nullptr;
    if (!access_.is_load() || b_.width < 8 ||
        !match(access_.address(), m_c_Add(m_Value(), m_Shl(m_ZExtOrSExtOrSelf(m_Instruction(index)), m_Constant()))))
      return false;
    auto table = ThreadAccess::of(*index);
    return table && table->is_load() && values_.pattern(table->address()).stride == table->bytes();
  }

  /// As under `if (lane == 0)`.
  bool is_for_a_few_lanes() const {
    BasicBlock *block = access_.instruction->getParent(), *before = block->getSinglePredecessor();
    auto* branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
    auto* test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    return access_.is_store() && test && test->isEquality() && !values_.pattern(test).is_flat() &&
           branch->getSuccessor(test->getPredicate() == CmpInst::ICMP_NE) == block;
  }

  void load_swizzled() {
    IndexedPlace indexed = indexed_place(values_, access_);
    SwizzledPlace place(b_, indexed, access_, values_.mask);
    auto load = [&](bool is_masked) {
      Values parts;
      Type* type = part_type(place.lanes);
      for (auto [index, start] : enumerate(place.starts))
        parts.push_back(
            place.swizzle(index, is_masked ? tagged(b_.CreateMaskedLoad(type, start, Align(1), place.predicate(index),
                                                                        Constant::getNullValue(type)))
                                           : load_plain(type, start)));
      return Values{b_.concatenate(parts)};
    };
    auto fitting = [&] {
      return b_.choose(b_.is_full(values_.mask), [&] { return load(false); }, [&] { return load(true); });
    };
    values_.define_vector(*access_.instruction,
                          b_.choose(place.guard, fitting, [&] { return Values{gather(indexed, true)}; })[0]);
  }

  void store_swizzled() {
    IndexedPlace indexed = indexed_place(values_, access_);
    SwizzledPlace place(b_, indexed, access_, values_.mask);
    Value* stored = values_.vector(access_.instruction->getOperand(0));
    auto store = [&](bool is_masked) {
      for (auto [index, start] : enumerate(place.starts)) {
        Value* part = place.swizzle(index, b_.slice(stored, index * place.lanes, place.lanes));
        is_masked ? store_under(place.predicate(index), part, start, b_.CreateIsNull(place.mask(index)))
                  : store_one(part, start);
      }
      return Values{};
    };
    auto fitting = [&] {
      return b_.choose(b_.is_full(values_.mask), [&] { return store(false); }, [&] { return store(true); });
    };
    b_.choose(place.guard, fitting, [&] {
      scatter(indexed, stored, true);
      return Values{};
    });
  }

  /// The last steps of a tree read what the one before wrote, and a CPU forwards no masked store to a load.
  Values dispatch(const StridedPlace& place, bool is_consecutive, function_ref<Values(unsigned lanes)> few, Path whole,
                  Path masked, Path general) {
    auto many = [&] { return dispatch_many(place, is_consecutive, whole, masked, general); };
    unsigned lanes = leading_lanes(values_.plan, access_);
    if (lanes == 0) return many();
    Value* are_leading = b_.CreateICmpEQ(values_.mask, b_.getInt(APInt::getLowBitsSet(b_.width, lanes)));
    return b_.choose(
        b_.both(place.guard, are_leading), [&] { return few(lanes); }, is_consecutive ? Path(many) : general);
  }

  Values dispatch_many(const StridedPlace& place, bool is_consecutive, Path whole, Path masked, Path general) {
    bool can_mask = is_consecutive && (access_.is_private() || has_masked_access());
    // Not in global memory: with masked loads throughout, a vector add ran at 0.7 of its speed on Zen 5.
    bool masking_is_free = can_mask && access_.is_private() && (b_.target == Isa::Avx512 || access_.is_load());
    if (masking_is_free && values_.mask != b_.all_lanes()) return b_.choose(place.guard, masked, general);
    return b_.choose(b_.both(place.guard, b_.is_full(values_.mask)), whole, [&] {
      return can_mask && values_.mask != b_.all_lanes() ? b_.choose(place.guard, masked, general) : general();
    });
  }

  Value* load_leading(const StridedPlace& place, unsigned lanes) {
    if (place.stride == access_.bytes()) {
      SmallVector<int> picks;
      for (unsigned lane = 0; lane < b_.width; lane++) picks.push_back(static_cast<int>(std::min(lane, lanes)));
      return b_.CreateShuffleVector(load_plain(part_type(lanes), place.starts[0]),
                                    Constant::getNullValue(part_type(lanes)), picks);
    }
    Value* loaded = Constant::getNullValue(part_type(b_.width));
    for (unsigned lane = 0; lane < lanes; lane++)
      loaded = b_.CreateInsertElement(loaded, load_plain(access_.type, place.at(b_, lane, segment_)), lane);
    return loaded;
  }

  Value* part_predicate(unsigned segment) { return b_.to_predicate(values_.segment_mask(segment)); }

  Value* is_idle(unsigned segment) {
    if (values_.layout.segments() == 1 || values_.mask == b_.all_lanes()) return b_.getFalse();
    return b_.CreateIsNull(values_.segment_mask(segment));
  }

  void load_scalars() {
    StridedPlace place = *strided_place(values_, access_);
    if (values_.pattern(access_.instruction).is_uniform())
      return values_.define_bases(*access_.instruction, {load_plain(access_.type, place.starts[0])});
    Values loaded;
    for (auto [segment, start] : enumerate(place.starts))
      loaded.push_back(load_plain(access_.type, harmless_if(is_idle(segment), start)));
    values_.define_bases(*access_.instruction, loaded);
  }

  Value* load_whole(Value* start, int64_t step) {
    if (step == 1) prefetch_ahead(start, access_.bytes());
    if (step == 1) return load_plain(part_type(segment_), start);
    if (step == -1)
      return b_.CreateVectorReverse(load_plain(part_type(segment_), element(start, 1 - int64_t{segment_})));
    // Two halves, the second of which ends with the last lane's element, so that nothing beyond it is read.
    int64_t half = segment_ / 2 * step;
    Value* low = load_plain(part_type(half), start);
    Value* high = load_plain(part_type(half), element(start, half - (step - 1)));
    SmallVector<int> picks;
    for (int64_t at = 0; at < 2 * half; at += step) picks.push_back(static_cast<int>(at < half ? at : at + step - 1));
    return b_.CreateShuffleVector(low, high, picks);
  }

  Value* load_masked(Value* start, unsigned segment) {
    Type* type = part_type(segment_);
    if (b_.target == Isa::Avx512) prefetch_ahead(start, access_.bytes());
    if (access_.is_private() && (b_.target != Isa::Avx512 || values_.layout.segments() == 1 || !has_masked_access()))
      return load_plain(type, harmless_if(is_idle(segment), start));
    return tagged(b_.CreateMaskedLoad(type, start, Align(1), part_predicate(segment), Constant::getNullValue(type)));
  }

  void store_scalars(const StridedPlace& place) {
    Value* value = access_.instruction->getOperand(0);
    auto last_of = [&](Value* lanes) {
      if (values_.pattern(value).is_uniform()) return values_.base(value);
      return b_.CreateExtractElement(values_.vector(value), b_.last_lane(lanes));
    };
    if (values_.pattern(access_.address()).is_uniform()) return store_one(last_of(values_.mask), place.starts[0]);
    for (unsigned s = 0; s < place.starts.size(); s++) {
      Value* lanes = b_.CreateAnd(values_.mask, APInt::getBitsSet(b_.width, s * segment_, (s + 1) * segment_));
      b_.when(b_.CreateIsNotNull(lanes), [&] { store_one(last_of(lanes), place.starts[s]); });
    }
  }

  void store_whole(Value* start, Value* stored, int64_t step) {
    if (step == 1) prefetch_ahead(start, access_.bytes());
    if (step == 1) return store_one(stored, start);
    store_one(b_.CreateVectorReverse(stored), element(start, 1 - int64_t{segment_}));
  }

  Values store_apart(const StridedPlace& place, Value* stored, unsigned lanes) {
    for (unsigned lane = 0; lane < lanes; lane++)
      store_one(b_.CreateExtractElement(stored, lane), place.at(b_, lane, segment_));
    return {};
  }

  bool can_store_runs() const {
    return b_.target == Isa::Avx512 && b_.width >= 16 && is_word() && !access_.is_private() && !access_.is_ordered();
  }

  /// A filter's active lanes go to consecutive places, with no gap for the others.
  void store_packed_or_in_runs(const IndexedPlace& place, Value* stored) {
    if (values_.mask == b_.all_lanes() || place.scale != access_.bytes() ||
        !may_count_lanes(values_.plan, access_.address()))
      return store_in_runs(place, stored);
    Value* firsts = b_.CreateSub(place.index, b_.CreateZExt(b_.lanes_before(values_.mask), place.index->getType()));
    Value* first = b_.CreateExtractElement(firsts, b_.last_lane(values_.mask));
    Value* strays = b_.CreateOr(b_.CreateICmpNE(firsts, b_.splat(first)), b_.CreateICmpSGT(firsts, place.index));
    auto packed = [&] {
      Value* start = place.at(b_, first);
      unsigned lanes = register_bits(b_.target) / 8 / access_.bytes();
      for (unsigned lane = 0; lane < b_.width; lane += lanes) {
        Value* mask = b_.CreateTrunc(b_.CreateLShr(values_.mask, lane), b_.getIntNTy(lanes));
        Value *part = b_.slice(stored, lane, lanes), *count = b_.CreateZExt(b_.lane_count(mask), b_.getInt64Ty());
        part = b_.CreateIntrinsic(Intrinsic::experimental_vector_compress, {part->getType()},
                                  {part, b_.to_predicate(mask), Constant::getNullValue(part->getType())});
        store_under(b_.to_predicate(b_.CreateTrunc(b_.first_lanes(count), mask->getType())), part, start,
                    b_.getFalse());
        start = b_.CreateGEP(access_.type, start, count);
      }
      return Values{};
    };
    b_.choose(b_.CreateIsNull(b_.both(b_.to_mask(strays), values_.mask)), packed, [&] {
      scatter(place, stored, /*is_hot=*/true);
      return Values{};
    });
  }

  /// What a sort or a partition scatters is mostly a few *runs*: active lanes side by side, with consecutive addresses.
  /// Each run is a masked store. They go in the order of their lanes, so the highest lane still wins.
  void store_in_runs(const IndexedPlace& place, Value* stored) {
    constexpr unsigned kShortestRun = 4;  // On average. A masked store costs about what four lanes of a scatter do.
    if (access_.bytes() % place.scale != 0) return scatter(place, stored, /*is_hot=*/true);
    SmallVector<int> to_the_left = {0};
    append_range(to_the_left, createSequentialMask(0, b_.width - 1, 0));
    Value* before = b_.CreateShuffleVector(place.index, to_the_left);
    Value* next = b_.CreateAdd(before, ConstantInt::get(before->getType(), access_.bytes() / place.scale));
    Value* follows =
        b_.to_mask(b_.CreateAnd(b_.CreateICmpEQ(place.index, next), b_.CreateICmpSGT(place.index, before)));
    Value* starts = b_.both(values_.mask, b_.CreateNot(b_.CreateAnd(follows, b_.CreateShl(values_.mask, 1))));
    auto store_run = [&](Value* lane, ArrayRef<Value*> index) -> Value* {
      Value* own = b_.CreateTrunc(b_.CreateShl(b_.getInt32(1), lane), b_.mask_type());
      Value* later = b_.CreateAnd(starts, b_.CreateNeg(b_.CreateShl(own, 1)));
      Value* run = b_.both(values_.mask, b_.CreateSub(b_.CreateAnd(later, b_.CreateNeg(later)), own));
      Value* back = b_.CreateMul(b_.CreateZExt(lane, b_.getInt64Ty()), b_.getInt64(-access_.bytes()));
      store_under(b_.to_predicate(run), stored, b_.CreatePtrAdd(place.at(b_, index[0]), back), b_.getFalse());
      return nullptr;
    };
    auto by_runs = [&] {
      b_.for_each_lane(starts, {place.index}, store_run);
      return Values{};
    };
    b_.choose(b_.CreateICmpULE(b_.lane_count(starts), b_.getInt32(b_.width / kShortestRun)), by_runs, [&] {
      scatter(place, stored, /*is_hot=*/true);
      return Values{};
    });
  }

  void store_masked(Value* start, Value* stored, unsigned segment) {
    store_under(part_predicate(segment), stored, start, is_idle(segment));
  }
};

}  // namespace

void widen_access(GangValues& values, const ThreadAccess& access) {
  Accessor accessor(values, access);
  access.is_load() ? accessor.load() : accessor.store();
}

int64_t short_stride(int64_t stride, const ThreadAccess& access) {
  int64_t elements = stride % access.bytes() == 0 ? stride / access.bytes() : 0;
  return elements >= -1 && elements <= kMostFields ? elements : 0;
}

bool is_dense(LanePattern address, const ThreadAccess& access) {
  if (access.space() == Space::Local) return address.is_flat();
  return !address.is_varying() && (address.stride == 0 || short_stride(address.stride, access) != 0);
}

}  // namespace heddle::compiler::simd
