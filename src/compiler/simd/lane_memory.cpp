#include "compiler/simd/lane_memory.h"

#include "abi/kernel_abi.h"

namespace heddle::compiler::simd {

using namespace llvm;

Value* LaneMemory::by_segment(function_ref<Value*(unsigned)> load_part) {
  Values parts;
  for (unsigned segment = 0; segment < values_.layout.segments(); segment++) parts.push_back(load_part(segment));
  return b_.concatenate(parts);
}

Value* LaneMemory::harmless_if(Value* is_idle, Value* start) {
  return is_idle == b_.getFalse() ? start : b_.CreateSelect(is_idle, b_.junk(), start);
}

Value* LaneMemory::load_plain(Type* type, Value* pointer) {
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

Value* LaneMemory::load_lanes(function_ref<Value*(unsigned lane)> pointer) {
  Value* loaded = PoisonValue::get(b_.vector_type(access_.type));
  for (unsigned lane = 0; lane < b_.width; lane++)
    loaded = b_.CreateInsertElement(loaded, load_plain(access_.type, pointer(lane)), lane);
  return loaded;
}

void LaneMemory::store_one(Value* value, Value* pointer) {
  StoreInst* store = b_.CreateAlignedStore(value, pointer, Align(access_.is_ordered() ? access_.bytes() : 1));
  if (access_.is_ordered()) {
    store->setVolatile(access_.instruction->isVolatile());
    store->setAtomic(cast<StoreInst>(access_.instruction)->getOrdering());
  }
  tagged(store);
}

void LaneMemory::store_under(Value* predicate, Value* stored, Value* start, Value* is_idle) {
  // A masked store before AVX-512 is slow or missing.
  if (!access_.is_private() || (b_.target == Isa::Avx512 && has_masked_access()))
    return (void)tagged(b_.CreateMaskedStore(stored, start, Align(1), predicate));
  Value* pointer = harmless_if(is_idle, start);
  auto* before = cast<LoadInst>(load_plain(stored->getType(), pointer));
  before->setVolatile(b_.target == Isa::Avx2);  // Or LLVM makes a masked store of the three again.
  store_one(b_.CreateSelect(predicate, stored, before), pointer);
}

Value* LaneMemory::spill_indices(const IndexedPlace& place) {
  if (values_.mask == b_.all_lanes()) return b_.spill(place.index, 0);
  Value* active = b_.CreateExtractElement(place.index, b_.last_lane(values_.mask));
  return b_.spill(b_.blend(values_.mask, place.index, b_.splat(active)), 0);
}

Value* LaneMemory::spilled_pointer(const IndexedPlace& place, Value* spilled, unsigned lane) {
  Type* type = place.index->getType()->getScalarType();
  return place.at(b_, b_.CreateLoad(type, b_.CreateConstInBoundsGEP1_64(type, spilled, lane), /*isVolatile=*/true));
}

Value* LaneMemory::gather(const IndexedPlace& place, bool is_hot) {
  Type* type = b_.vector_type(access_.type);
  if ((b_.target == Isa::Avx2 || b_.target == Isa::Avx512) && is_word() && b_.width >= 4 && !access_.is_ordered())
    return tagged(b_.CreateMaskedGather(type, place.at(b_, place.index), Align(access_.bytes()),
                                        b_.to_predicate(values_.mask), Constant::getNullValue(type)));
  if (is_hot && b_.width > 1 && !access_.is_ordered()) {
    Value* spilled = spill_indices(place);
    return load_lanes([&](unsigned lane) { return spilled_pointer(place, spilled, lane); });
  }
  return b_.for_each_lane(values_.mask, {place.index}, [&](Value*, ArrayRef<Value*> lane) {
    return load_plain(access_.type, place.at(b_, lane[0]));
  });
}

void LaneMemory::scatter(const IndexedPlace& place, Value* stored, bool is_hot) {
  if (is_hot && b_.target == Isa::Avx512 && is_word() && b_.width >= 8 && !access_.is_ordered())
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

IndexedPlace LaneMemory::place_of(const ThreadAccess& field, const IndexedPlace& first) {
  return {b_.CreatePtrAdd(first.base, b_.getInt64(distance_between(access_, field))), first.index, first.scale};
}

Values LaneMemory::gather_fields(ArrayRef<ThreadAccess> fields, const IndexedPlace& first) {
  Values loaded;
  for (const ThreadAccess& field : fields) loaded.push_back(gather(place_of(field, first), /*is_hot=*/false));
  return loaded;
}

void LaneMemory::define_fields(ArrayRef<ThreadAccess> fields, const Values& loaded) {
  for (auto [field, vector] : zip_equal(fields, loaded))
    values_.define_vector(*field.instruction, b_.CreateBitCast(vector, b_.vector_type(field.type)));
}

Values LaneMemory::stored_fields(ArrayRef<ThreadAccess> fields) {
  Values stored;
  for (const ThreadAccess& field : fields)
    stored.push_back(b_.CreateBitCast(values_.vector(field.instruction->getOperand(0)), part_type(b_.width)));
  return stored;
}

void LaneMemory::prefetch_ahead(Value* start, int64_t stride) {
  constexpr int64_t kCacheLine = 64, kFarthest = 8192;  // More would be gone from L1 before it was used.
  if (access_.space() != Space::Global) return;
  const Traversal& traversal = values_.traversal;
  const Loop* loop = values_.plan.order.loops.getLoopFor(access_.instruction->getParent());
  // The next trip of a loop that yields is far away, and comes when the whole batch has taken this one.
  bool is_next_trip = traversal.batch > 1 && traversal.yielding_loops.lookup(loop) == 1;
  Value* distance = nullptr;
  if (is_next_trip && !is_grid_stride(*loop)) {
    // It will be as far on from this trip as this is from the last.
    AllocaInst* last = b_.variable(b_.getInt64Ty());
    IRBuilder<>(last->getParent()->getTerminator()).CreateStore(b_.getInt64(0), last);
    Value* here = b_.CreatePtrToInt(start, b_.getInt64Ty());
    distance = b_.CreateSub(here, b_.CreateLoad(b_.getInt64Ty(), last));
    b_.CreateStore(here, last);
  } else if (access_.is_store() && (is_next_trip || !values_.layout.is_1d() || traversal.prefetched_elements == 0)) {
    return;  // Stores wait only for a load that cannot be forwarded to, as after a barrier.
  } else if (is_next_trip) {
    Value* blocks =
        load_field(b_, b_.getInt32Ty(), values_.gang.argument(GangArgument::Launch), offsetof(abi::Launch, grid));
    distance = b_.CreateMul(b_.CreateZExt(blocks, b_.getInt64Ty()), b_.getInt64(values_.layout.block[0] * stride));
  } else {
    unsigned bytes = traversal.prefetched_bytes.lookup(loop);
    distance = b_.getInt64(bytes ? bytes : std::min(traversal.prefetched_elements * stride, kFarthest));
  }
  if (distance == b_.getInt64(0)) return;
  Value* ahead = b_.CreatePtrAdd(start, distance);
  for (int64_t offset = 0; offset < segment_ * stride; offset += kCacheLine) {
    Value *read = b_.getInt32(0), *nearness = b_.getInt32(is_next_trip ? 2 : 3), *data = b_.getInt32(1);
    b_.CreateIntrinsic(Intrinsic::prefetch, {b_.getPtrTy()},
                       {b_.CreatePtrAdd(ahead, b_.getInt64(offset)), read, nearness, data});
  }
}

}  // namespace heddle::compiler::simd
