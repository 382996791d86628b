// The loads and stores from which a gang's form of an access is put together.
#pragma once

#include "compiler/simd/places.h"

namespace heddle::compiler::simd {

/// Each has the space, the element type and the ordering of one access of the thread's.
class LaneMemory {
 protected:
  LaneMemory(GangValues& values, const ThreadAccess& access)
      : values_(values), b_(values.b), access_(access), segment_(values.layout.segment) {}

  bool is_word() const { return access_.bytes() == 4 || access_.bytes() == 8; }
  bool has_masked_access() const {
    return b_.target == Isa::Avx512 ? access_.bytes() <= 8 : b_.target == Isa::Avx2 && is_word();
  }
  llvm::Type* part_type(unsigned count) const { return llvm::FixedVectorType::get(access_.type, count); }
  llvm::Value* part(llvm::Value* vector, unsigned segment) { return b_.slice(vector, segment * segment_, segment_); }
  llvm::Value* element(llvm::Value* start, int64_t index) {
    return b_.CreatePtrAdd(start, b_.getInt64(index * access_.bytes()));
  }
  llvm::Value* by_segment(llvm::function_ref<llvm::Value*(unsigned)> load_part);
  /// Lanes that are all inactive may have any address, so they get a harmless one.
  llvm::Value* harmless_if(llvm::Value* is_idle, llvm::Value* start);
  llvm::Instruction* tagged(llvm::Instruction* access) const { return tag(access, memory_of(access_)); }

  llvm::Value* load_plain(llvm::Type* type, llvm::Value* pointer);
  llvm::Value* load_lanes(llvm::function_ref<llvm::Value*(unsigned lane)> pointer);
  void store_one(llvm::Value* value, llvm::Value* pointer);
  /// In shared and local memory it may write the other elements back as they were.
  void store_under(llvm::Value* predicate, llvm::Value* stored, llvm::Value* start, llvm::Value* is_idle);

  /// Writes the indices to the stack for `spilled_pointer`. Inactive lanes get an active lane's, so all can load.
  llvm::Value* spill_indices(const IndexedPlace& place);
  llvm::Value* spilled_pointer(const IndexedPlace& place, llvm::Value* spilled, unsigned lane);
  /// A path that is not hot is written to be small.
  llvm::Value* gather(const IndexedPlace& place, bool is_hot);
  void scatter(const IndexedPlace& place, llvm::Value* stored, bool is_hot);

  /// For the fields of a group, of which this access is the first. Their vectors all have its type.
  IndexedPlace place_of(const ThreadAccess& field, const IndexedPlace& first);
  Values gather_fields(llvm::ArrayRef<ThreadAccess> fields, const IndexedPlace& first);
  void define_fields(llvm::ArrayRef<ThreadAccess> fields, const Values& loaded);
  Values stored_fields(llvm::ArrayRef<ThreadAccess> fields);

  /// Fetches what will be wanted after the segment at `start`, whose lanes lie `stride` bytes apart.
  void prefetch_ahead(llvm::Value* start, int64_t stride) { values_.prefetcher.after_segment(access_, start, stride); }

  GangValues& values_;
  LaneBuilder& b_;
  const ThreadAccess& access_;
  const unsigned segment_;
};

}  // namespace heddle::compiler::simd
