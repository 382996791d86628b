#include "compiler/simd/lane_memory.h"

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

}  // namespace heddle::compiler::simd
