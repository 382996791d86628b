// For `float4 v = p[i]`, four gathers would visit each lane's memory four times. Instead:
//
//   consecutive lanes      x0 y0 z0 w0 x1 y1 z1 w1 ..       long loads, and a shuffle for each field
//   any other addresses    x0 y0 z0 w0 | x1 y1 z1 w1 | ..   a short load for each lane, and a transposition
#include "compiler/simd/records.h"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/simd/lane_memory.h"

namespace heddle::compiler::simd {
namespace {

using namespace llvm;

constexpr unsigned kQuad = 4;

class RecordAccessor : LaneMemory {
 public:
  RecordAccessor(GangValues& values, ArrayRef<ThreadAccess> fields)
      : LaneMemory(values, fields[0]),
        fields_(fields),
        count_(fields.size()),
        strided_(strided_place(values, access_)),
        is_packed_(strided_ && strided_->stride == count_ * access_.bytes()) {}

  void load() {
    auto whole = [&] {
      if (is_packed_ && !suits_transposition()) return load_packed();
      return load_each([&](unsigned lane) { return strided_->at(b_, lane, segment_); });
    };
    auto general = [&] {
      IndexedPlace place = indexed_place(values_, access_);
      if (!strided_) {
        Value* spilled = spill_indices(place);
        return load_each([&](unsigned lane) { return spilled_pointer(place, spilled, lane); });
      }
      return gather_fields(fields_, place);
    };
    auto partial = [&] { return b_.choose(can_mask(), [&] { return load_packed(/*is_masked=*/true); }, general); };
    define_fields(fields_, b_.choose(has_stride(), whole, partial));
  }

  void store() {
    Values stored = stored_fields(fields_);
    auto whole = [&] {
      if (is_packed_ && !suits_transposition()) return store_packed(stored);
      return store_each(stored, [&](unsigned lane) { return strided_->at(b_, lane, segment_); });
    };
    b_.choose(has_stride(), whole, [&] {
      if (strided_)
        return b_.choose(
            can_mask(), [&] { return store_packed(stored, /*is_masked=*/true); },
            [&] { return store_active(indexed_place(values_, access_), stored); });
      IndexedPlace place = indexed_place(values_, access_);
      auto each = [&] {
        Value* spilled = b_.spill(place.index, 0);
        return store_each(stored, [&](unsigned lane) { return spilled_pointer(place, spilled, lane); });
      };
      return b_.choose(b_.is_full(values_.mask), each, [&] { return store_active(place, stored); });
    });
  }

 private:
  using LanePointer = function_ref<Value*(unsigned lane)>;

  Value* has_stride() { return strided_ ? b_.both(strided_->guard, b_.is_full(values_.mask)) : b_.getFalse(); }
  /// Whether active lanes can take their packed records by long masked accesses.
  Value* can_mask() {
    bool is_worth_it = is_packed_ && b_.target == Isa::Avx512 && has_masked_access() && values_.mask != b_.all_lanes();
    return is_worth_it ? strided_->guard : b_.getFalse();
  }
  Value* elements_of_active_lanes(unsigned segment) {
    return b_.CreateShuffleVector(b_.to_predicate(values_.segment_mask(segment)),
                                  createReplicatedMask(count_, segment_));
  }
  bool are_quads() const { return count_ >= 3 && access_.bytes() == 4 && b_.width >= kQuad; }
  /// Without AVX-512, LLVM takes three times the shuffles to sort the fields of a long vector.
  bool suits_transposition() const {
    return count_ == kQuad && are_quads() && b_.target == Isa::Avx2 && b_.width >= 2 * kQuad;
  }

  Value* field_of(Value* records, unsigned field, unsigned lanes) {
    return b_.CreateShuffleVector(records, createStrideMask(field, count_, lanes));
  }
  Value* interleave(ArrayRef<Value*> fields, unsigned lanes) {
    return b_.CreateShuffleVector(b_.concatenate(fields), createInterleaveMask(lanes, count_));
  }

  Values load_packed(bool is_masked = false) {
    Values records, loaded;
    for (Value* start : strided_->starts) prefetch_ahead(start, count_ * access_.bytes());
    Type* type = part_type(segment_ * count_);
    for (auto [segment, start] : enumerate(strided_->starts))
      records.push_back(is_masked ? tagged(b_.CreateMaskedLoad(type, start, Align(1), elements_of_active_lanes(segment),
                                                               Constant::getNullValue(type)))
                                  : load_plain(type, start));
    for (unsigned field = 0; field < count_; field++)
      loaded.push_back(by_segment([&](unsigned s) { return field_of(records[s], field, segment_); }));
    return loaded;
  }

  Values store_packed(const Values& stored, bool is_masked = false) {
    for (auto [segment, start] : enumerate(strided_->starts)) {
      Values parts;
      for (Value* field : stored) parts.push_back(part(field, segment));
      Value* records = interleave(parts, segment_);
      is_masked ? store_under(elements_of_active_lanes(segment), records, start, b_.getFalse())
                : store_one(records, start);
    }
    return {};
  }

  /// Of quads, row `k` holds the records of lanes `k`, `k + 4` and so on.
  Values load_each(LanePointer pointer) {
    unsigned row_count = are_quads() ? kQuad : 1;
    Values rows;
    for (unsigned row = 0; row < row_count; row++) {
      Values records;
      for (unsigned lane = row; lane < b_.width; lane += row_count) {
        records.push_back(load_plain(part_type(count_), pointer(lane)));
        if (are_quads() && count_ < kQuad)
          records.back() = b_.CreateShuffleVector(records.back(), ArrayRef{0, 1, 2, 2});
      }
      rows.push_back(b_.concatenate(records));
    }
    Values loaded = are_quads() ? b_.transpose_quads(rows) : Values(count_);
    loaded.resize(count_);
    for (unsigned field = 0; field < count_ && !are_quads(); field++)
      loaded[field] = field_of(rows[0], field, b_.width);
    return loaded;
  }

  Values store_each(Values fields, LanePointer pointer) {
    if (are_quads()) fields.resize(kQuad, fields[0]);
    Values rows = are_quads() ? b_.transpose_quads(fields) : Values{interleave(fields, b_.width)};
    for (unsigned lane = 0; lane < b_.width; lane++)
      store_one(b_.slice(rows[lane % rows.size()], lane / rows.size() * fields.size(), count_), pointer(lane));
    return {};
  }

  Values store_active(const IndexedPlace& place, Values stored) {
    stored.push_back(place.index);
    b_.for_each_lane(values_.mask, stored, [&](Value*, ArrayRef<Value*> lane) {
      for (unsigned field = 0; field < count_; field++)
        store_one(lane[field], element(place.at(b_, lane.back()), field));
      return nullptr;
    });
    return {};
  }

  ArrayRef<ThreadAccess> fields_;
  const unsigned count_;
  const std::optional<StridedPlace> strided_;
  const bool is_packed_;
};

}  // namespace

void widen_record(GangValues& values, ArrayRef<ThreadAccess> fields) {
  RecordAccessor accessor(values, fields);
  fields[0].is_load() ? accessor.load() : accessor.store();
}

}  // namespace heddle::compiler::simd
