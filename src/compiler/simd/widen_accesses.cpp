// Each access has a fast path for what is nearly always true (the guard holds, all lanes are active), and behind it
// slower paths that are right in every case and written to be small. For `if (i < n) x = a[i]`, with an `int i`:
//
//   if (i does not wrap within the gang && all lanes are active)   x = load <8 x float> at &a[first i]        whole
//   else if (i does not wrap)                                      x = the same load, under the mask          masked
//   else                                                           x = gather at each active lane's &a[i]     general
//
// The whole load is allowed because it reads just the bytes that the lanes would. With a short stride it also reads the
// gaps between them, but nothing before the first lane's element or after the last's.
//
// A *record* is a group of accesses such as `p[i].x, p[i].y, p[i].z`, which together cover a run of memory. Its loads
// move up to the first and its stores down to the last, so nothing that could tell may lie between them.
#include "compiler/simd/widen_accesses.h"

#include <llvm/Analysis/VectorUtils.h>

#include "abi/kernel_abi.h"
#include "compiler/simd/places.h"
#include "compiler/simd/swizzles.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

constexpr int64_t kMostFields = 4;  ///< As in CUDA's vector types.
constexpr int64_t kCacheLine = 64;
constexpr unsigned kQuad = 4;
/// Instructions within which the fields of a record are looked for. It keeps the search linear; no kernel of
/// bench/workloads changes at half or twice this.
constexpr int kRecordWindow = 96;

/// The elements from one lane to the next, if a few; -1 for a reversed array; else 0.
int64_t short_stride(int64_t stride, const ThreadAccess& access) {
  int64_t elements = stride % access.bytes() == 0 ? stride / access.bytes() : 0;
  return elements >= -1 && elements <= kMostFields ? elements : 0;
}

class Accessor {
 public:
  Accessor(GangValues& values, const ThreadAccess& access)
      : values_(values), b_(values.b), access_(access), segment_(values.layout.segment) {}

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
    values_.define_vector(*access_.instruction, dispatch(*place, step == 1, whole, masked, general)[0]);
  }

  void store() {
    if (may_be_swizzled(values_.plan, access_, b_.target)) return store_swizzled();
    auto [place, indexed] = locate();
    if (place && values_.pattern(access_.address()).is_flat() && place->stride == 0 && !access_.is_ordered())
      return store_scalars(*place);
    Value* stored = values_.vector(access_.instruction->getOperand(0));
    int64_t step = place ? short_stride(place->stride, access_) : 0;
    bool is_dense = step == 1 || step == -1;
    auto general = [&] {
      scatter(indexed ? *indexed : indexed_place(values_, access_), stored, /*is_hot=*/!place || indexed);
      return Values{};
    };
    if (!place || (indexed && !is_dense) || access_.is_ordered()) return (void)general();

    auto whole = [&] {
      if (!is_dense) return store_apart(*place, stored);
      for (unsigned s = 0; s < place->starts.size(); s++) store_whole(place->starts[s], part(stored, s), step);
      return Values{};
    };
    auto masked = [&] {
      for (unsigned s = 0; s < place->starts.size(); s++) store_masked(place->starts[s], part(stored, s), s);
      return Values{};
    };
    dispatch(*place, step == 1, whole, masked, general);
  }

  void load_record(ArrayRef<ThreadAccess> fields) {
    StridedPlace place = *strided_place(values_, access_);
    auto whole = [&] {
      if (suits_transposition(fields.size())) return load_quads(place);
      Values records, loaded;
      for (Value* start : place.starts) records.push_back(load_plain(part_type(segment_ * fields.size()), start));
      for (unsigned field = 0; field < fields.size(); field++)
        loaded.push_back(by_segment([&](unsigned s) {
          return b_.CreateShuffleVector(records[s], createStrideMask(field, fields.size(), segment_));
        }));
      return loaded;
    };
    auto general = [&] {
      IndexedPlace indexed = indexed_place(values_, access_);
      Values loaded;
      for (unsigned field = 0; field < fields.size(); field++)
        loaded.push_back(gather({element(indexed.base, field), indexed.index, indexed.scale}, /*is_hot=*/false));
      return loaded;
    };
    for (auto [field, loaded] : zip_equal(fields, dispatch(place, false, whole, general, general)))
      values_.define_vector(*field.instruction, b_.CreateBitCast(loaded, b_.vector_type(field.type)));
  }

  void store_record(ArrayRef<ThreadAccess> fields) {
    StridedPlace place = *strided_place(values_, access_);
    Values stored;
    for (const ThreadAccess& field : fields)
      stored.push_back(
          b_.CreateBitCast(values_.vector(field.instruction->getOperand(0)), b_.vector_type(access_.type)));
    auto whole = [&] {
      if (suits_transposition(fields.size())) return store_quads(place, stored);
      for (unsigned s = 0; s < place.starts.size(); s++) {
        Values parts;
        for (Value* field : stored) parts.push_back(part(field, s));
        store_whole(place.starts[s],
                    b_.CreateShuffleVector(b_.concatenate(parts), createInterleaveMask(segment_, fields.size())), 1);
      }
      return Values{};
    };
    auto general = [&] {
      IndexedPlace indexed = indexed_place(values_, access_);
      stored.push_back(indexed.index);
      b_.for_each_lane(values_.mask, stored, [&](Value*, ArrayRef<Value*> lane) {
        for (unsigned field = 0; field < fields.size(); field++)
          store_one(lane[field], element(indexed.at(b_, lane.back()), field));
        return nullptr;
      });
      return Values{};
    };
    dispatch(place, false, whole, general, general);
  }

 private:
  using Path = function_ref<Values()>;

  std::pair<std::optional<StridedPlace>, std::optional<IndexedPlace>> locate() {
    std::optional<StridedPlace> place = strided_place(values_, access_);
    if (access_.is_ordered() && b_.width > 1) return {};
    if (place || is_for_a_few_lanes() || !may_be_consecutive(values_.plan, access_.address()))
      return {place, std::nullopt};
    IndexedPlace indexed = indexed_place(values_, access_);
    return {guess_consecutive(values_, access_, indexed), indexed};
  }

  /// As under `if (lane == 0)`.
  bool is_for_a_few_lanes() const {
    BasicBlock *block = access_.instruction->getParent(), *before = block->getSinglePredecessor();
    auto* branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
    auto* test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    return access_.is_store() && test && test->isEquality() && !values_.pattern(test).is_flat() &&
           branch->getSuccessor(test->getPredicate() == CmpInst::ICMP_NE) == block;
  }

  /// Records of four words. Without AVX-512, LLVM takes three times the shuffles to sort their fields.
  bool suits_transposition(size_t fields) const {
    return fields == kQuad && access_.bytes() == 4 && b_.target == Isa::Avx2 && b_.width >= 2 * kQuad;
  }

  /// Row `k` holds the records of lanes `k`, `k + 4` and so on.
  Values load_quads(const StridedPlace& place) {
    Values rows;
    for (unsigned row = 0; row < kQuad; row++) {
      Values records;
      for (unsigned lane = row; lane < b_.width; lane += kQuad)
        records.push_back(load_plain(part_type(kQuad), place.at(b_, lane, segment_)));
      rows.push_back(b_.concatenate(records));
    }
    return b_.transpose_quads(rows);
  }

  Values store_quads(const StridedPlace& place, const Values& fields) {
    Values rows = b_.transpose_quads(fields);
    for (unsigned lane = 0; lane < b_.width; lane++)
      store_one(b_.slice(rows[lane % kQuad], lane / kQuad * kQuad, kQuad), place.at(b_, lane, segment_));
    return {};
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

  Values dispatch(const StridedPlace& place, bool is_consecutive, Path whole, Path masked, Path general) {
    bool can_mask = is_consecutive && (access_.is_private() || has_masked_access());
    bool masking_is_free = can_mask && (b_.target == Isa::Avx512 || (access_.is_private() && access_.is_load()));
    if (masking_is_free && values_.mask != b_.all_lanes()) return b_.choose(place.guard, masked, general);
    return b_.choose(b_.both(place.guard, b_.is_full(values_.mask)), whole, [&] {
      return can_mask && values_.mask != b_.all_lanes() ? b_.choose(place.guard, masked, general) : general();
    });
  }

  bool is_word() const { return access_.bytes() == 4 || access_.bytes() == 8; }
  bool has_masked_access() const {
    return b_.target == Isa::Avx512 ? access_.bytes() <= 8 : b_.target == Isa::Avx2 && is_word();
  }
  Type* part_type(unsigned count) const { return FixedVectorType::get(access_.type, count); }
  Value* part(Value* vector, unsigned segment) { return b_.slice(vector, segment * segment_, segment_); }
  Value* element(Value* start, int64_t index) { return b_.CreatePtrAdd(start, b_.getInt64(index * access_.bytes())); }
  Value* part_predicate(unsigned segment) { return b_.to_predicate(values_.segment_mask(segment)); }
  Value* by_segment(function_ref<Value*(unsigned)> load_part) {
    Values parts;
    for (unsigned segment = 0; segment < values_.layout.segments(); segment++) parts.push_back(load_part(segment));
    return b_.concatenate(parts);
  }

  Value* is_idle(unsigned segment) {
    if (values_.layout.segments() == 1 || values_.mask == b_.all_lanes()) return b_.getFalse();
    return b_.CreateIsNull(values_.segment_mask(segment));
  }

  /// A segment with no active lane may have any address, so it gets a harmless one.
  Value* harmless_if(Value* is_idle, Value* start) {
    return is_idle == b_.getFalse() ? start : b_.CreateSelect(is_idle, b_.junk(), start);
  }

  Instruction* tagged(Instruction* access) const { return tag(access, memory_of(access_)); }

  Value* load_plain(Type* type, Value* pointer) {
    LoadInst* load = b_.CreateAlignedLoad(type, pointer, Align(1));
    if (access_.is_ordered()) {
      load->setAlignment(Align(access_.bytes()));
      load->setVolatile(access_.instruction->isVolatile());
      load->setAtomic(cast<LoadInst>(access_.instruction)->getOrdering());
    } else if (access_.is_constant()) {
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(b_.getContext(), {}));
    }
    return tagged(load);
  }

  void store_one(Value* value, Value* pointer) {
    StoreInst* store = b_.CreateAlignedStore(value, pointer, Align(access_.is_ordered() ? access_.bytes() : 1));
    if (access_.is_ordered()) {
      store->setVolatile(access_.instruction->isVolatile());
      store->setAtomic(cast<StoreInst>(access_.instruction)->getOrdering());
    }
    tagged(store);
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

  void prefetch_ahead(Value* start) {
    if (access_.space() != Space::Global) return;
    const Traversal& traversal = values_.traversal;
    Value* elements = b_.getInt64(traversal.prefetched_elements);
    const Loop* loop = values_.plan.order.loops.getLoopFor(access_.instruction->getParent());
    // The next trip of a grid-stride loop is far away, and comes when the whole batch has taken this one.
    bool is_next_trip = traversal.batch > 1 && traversal.yielding_loops.contains(loop);
    if (is_next_trip) {
      Value* blocks =
          load_field(b_, b_.getInt32Ty(), values_.gang.argument(GangArgument::Launch), offsetof(abi::Launch, grid));
      elements = b_.CreateMul(b_.CreateZExt(blocks, b_.getInt64Ty()), b_.getInt64(values_.layout.block[0]));
    }
    if (elements == b_.getInt64(0)) return;
    Value* ahead = b_.CreatePtrAdd(start, b_.CreateMul(elements, b_.getInt64(access_.bytes())));
    for (int64_t offset = 0; offset < segment_ * access_.bytes(); offset += kCacheLine) {
      Value *read = b_.getInt32(0), *nearness = b_.getInt32(is_next_trip ? 2 : 3), *data = b_.getInt32(1);
      b_.CreateIntrinsic(Intrinsic::prefetch, {b_.getPtrTy()},
                         {b_.CreatePtrAdd(ahead, b_.getInt64(offset)), read, nearness, data});
    }
  }

  Value* load_whole(Value* start, int64_t step) {
    if (step == 1) prefetch_ahead(start);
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
    if (b_.target == Isa::Avx512) prefetch_ahead(start);
    if (access_.is_private() && (b_.target != Isa::Avx512 || values_.layout.segments() == 1 || !has_masked_access()))
      return load_plain(type, harmless_if(is_idle(segment), start));
    return tagged(b_.CreateMaskedLoad(type, start, Align(1), part_predicate(segment), Constant::getNullValue(type)));
  }

  Value* load_lanes(function_ref<Value*(unsigned lane)> pointer) {
    Value* loaded = PoisonValue::get(b_.vector_type(access_.type));
    for (unsigned lane = 0; lane < b_.width; lane++)
      loaded = b_.CreateInsertElement(loaded, load_plain(access_.type, pointer(lane)), lane);
    return loaded;
  }

  /// Without a branch, where there is no gather instruction: inactive lanes repeat an active lane's load.
  Value* gather_by_lanes(const IndexedPlace& place) {
    Type* type = place.index->getType()->getScalarType();
    Value* indices = place.index;
    if (values_.mask != b_.all_lanes())
      indices = b_.blend(values_.mask, indices, b_.splat(b_.CreateExtractElement(indices, b_.last_lane(values_.mask))));
    Value* spilled = b_.spill(indices, 0);
    return load_lanes([&](unsigned lane) {
      return place.at(b_, b_.CreateLoad(type, b_.CreateConstInBoundsGEP1_64(type, spilled, lane), /*isVolatile=*/true));
    });
  }

  Value* gather(const IndexedPlace& place, bool is_hot) {
    Type* type = b_.vector_type(access_.type);
    if ((b_.target == Isa::Avx2 || b_.target == Isa::Avx512) && is_word() && b_.width >= 4 && !access_.is_ordered())
      return tagged(b_.CreateMaskedGather(type, place.at(b_, place.index), Align(access_.bytes()),
                                          b_.to_predicate(values_.mask), Constant::getNullValue(type)));
    if (is_hot && b_.width > 1 && !access_.is_ordered()) return gather_by_lanes(place);
    return b_.for_each_lane(values_.mask, {place.index}, [&](Value*, ArrayRef<Value*> lane) {
      return load_plain(access_.type, place.at(b_, lane[0]));
    });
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
    if (step == 1) return store_one(stored, start);
    store_one(b_.CreateVectorReverse(stored), element(start, 1 - int64_t{segment_}));
  }

  Values store_apart(const StridedPlace& place, Value* stored) {
    for (unsigned lane = 0; lane < b_.width; lane++)
      store_one(b_.CreateExtractElement(stored, lane), place.at(b_, lane, segment_));
    return {};
  }

  void store_masked(Value* start, Value* stored, unsigned segment) {
    store_under(part_predicate(segment), stored, start, is_idle(segment));
  }

  void store_under(Value* predicate, Value* stored, Value* start, Value* is_idle) {
    // A masked store before AVX-512 is slow or missing.
    if (!access_.is_private() || (b_.target == Isa::Avx512 && has_masked_access()))
      return (void)tagged(b_.CreateMaskedStore(stored, start, Align(1), predicate));
    Value* pointer = harmless_if(is_idle, start);
    store_one(b_.CreateSelect(predicate, stored, load_plain(stored->getType(), pointer)), pointer);
  }

  void scatter(const IndexedPlace& place, Value* stored, bool is_hot) {
    if (b_.target == Isa::Avx512 && is_word() && b_.width >= 8 && !access_.is_ordered())
      return (void)tagged(b_.CreateMaskedScatter(stored, place.at(b_, place.index), Align(access_.bytes()),
                                                 b_.to_predicate(values_.mask)));
    auto one = [&](Value*, ArrayRef<Value*> lane) {
      store_one(lane[1], place.at(b_, lane[0]));
      return nullptr;
    };
    if (is_hot && values_.mask == b_.all_lanes())
      b_.for_all_lanes({place.index, stored}, one);
    else
      b_.for_each_lane(values_.mask, {place.index, stored}, one);
  }

  GangValues& values_;
  LaneBuilder& b_;
  const ThreadAccess& access_;
  const unsigned segment_;
};

}  // namespace

void widen_load(GangValues& values, ArrayRef<ThreadAccess> fields) {
  Accessor accessor(values, fields[0]);
  fields.size() == 1 ? accessor.load() : accessor.load_record(fields);
}

void widen_store(GangValues& values, ArrayRef<ThreadAccess> fields) {
  Accessor accessor(values, fields[0]);
  fields.size() == 1 ? accessor.store() : accessor.store_record(fields);
}

SmallVector<ThreadAccess, 4> whole_record(const Plan& plan, const ThreadAccess& first) {
  LanePattern pattern = plan.pattern(first.address());
  int64_t count = pattern.is_varying() || first.space() == Space::Local ? 0 : short_stride(pattern.stride, first);
  if (count < 2) return {first};
  auto offset = [](const ThreadAccess& access) { return split_constant(access.address()).second; };
  SmallVector<ThreadAccess, 4> fields;
  Instruction* next = first.instruction;
  for (int seen = 0; next && seen < kRecordWindow && std::ssize(fields) < count; next = next->getNextNode(), seen++) {
    if (!next->mayReadOrWriteMemory()) continue;
    auto field = ThreadAccess::of(*next);
    if (!field || next->getOpcode() != first.instruction->getOpcode() || field->is_update() || field->is_ordered())
      break;
    bool is_neighbour = field->space() == first.space() && field->bytes() == first.bytes() &&
                        split_constant(field->address()).first == split_constant(first.address()).first &&
                        std::abs(offset(*field) - offset(first)) < pattern.stride;
    if (!is_neighbour && field->is_store()) break;
    if (is_neighbour) fields.push_back(*field);
  }
  sort(fields, [&](const ThreadAccess& a, const ThreadAccess& b) { return offset(a) < offset(b); });
  for (int64_t index = 0; index < count; index++)
    if (index == std::ssize(fields) || offset(fields[index]) != offset(fields[0]) + index * first.bytes())
      return {first};
  return fields;
}

bool is_dense(LanePattern address, const ThreadAccess& access) {
  if (access.space() == Space::Local) return address.is_flat();
  return !address.is_varying() && (address.stride == 0 || short_stride(address.stride, access) != 0);
}

}  // namespace heddle::compiler::simd
