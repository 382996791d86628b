#include "backend/cpu/engine/tensor_rows.h"

#include <cstring>

#include "backend/cpu/engine.h"

namespace heddle::cpu {
namespace {

using std::to_string;

constexpr uint32_t kTileAlignment = 128, kMapAlignment = 64, kPieceBytes = 16;

Status fault(const std::string& cause, Fault code = Fault::IllegalInstruction) {
  return Status::error("a tensor copy " + cause, int(code));
}

/// A kernel may have made the map, or may point at something else.
bool is_well_formed(const abi::TensorMap& map) {
  return map.last_dimension < abi::kMaxTensorRank && map.element < abi::TensorElement::Count && map.interleave <= 2 &&
         map.swizzle <= 3 && map.fills_with_nan <= 1 && map.is_im2col <= 1 && map.address % kPieceBytes == 0;
}

Status check_instruction(const TensorCopy& copy, const abi::TensorMap& map) {
  if (!is_well_formed(map)) return fault("was given 128 bytes that are not a tensor map");
  if (copy.rank != map.last_dimension + 1)
    return fault("has " + to_string(copy.rank) + " coordinates, and its map has rank " +
                 to_string(map.last_dimension + 1));
  if (copy.is_im2col != bool(map.is_im2col))
    return fault(copy.is_im2col ? "is im2col, and its map is tiled" : "is tiled, and its map is im2col");
  if (copy.shared_address % kTileAlignment)
    return fault(
        "has a tile at byte " + to_string(copy.shared_address) + " of shared memory, which is not a multiple of 128",
        Fault::MisalignedAddress);
  if (copy.kind == CopyKind::Load) return {};
  if (copy.kind != CopyKind::Store && !can_reduce(copy.kind, map.element))
    return fault("has a reduction that its map's type lacks");
  for (int axis = 0; axis < copy.rank; ++axis)
    if (copy.coordinates[axis] < 0)
      return fault("to global memory has the negative coordinate " + to_string(copy.coordinates[axis]));
  return {};
}

}  // namespace

Result<TensorRows> TensorRows::of(const TensorCopy& copy) {
  if (reinterpret_cast<uintptr_t>(copy.map) == copy.memory_offset)
    return fault("has a map that is null, or in local or shared memory; a parameter must be `const __grid_constant__`",
                 Fault::IllegalAddress);
  if (reinterpret_cast<uintptr_t>(copy.map) % kMapAlignment)
    return fault("has a map whose address is not a multiple of 64", Fault::MisalignedAddress);
  TensorRows rows;
  std::memcpy(&rows.map, copy.map, sizeof rows.map);
  const abi::TensorMap& map = rows.map;
  HEDDLE_TRY(check_instruction(copy, map));
  rows.rank_ = copy.rank;
  rows.first_ = abi::first_spatial_axis(map);
  HEDDLE_TRY(rows.place_row(copy));
  HEDDLE_TRY(copy.is_im2col ? rows.walk_pixels(copy) : rows.walk_box(copy));

  if (uint64_t span = uint64_t{rows.count} * rows.pitch; span > copy.room)
    return fault("has a tile of " + to_string(span) + " bytes, and only " + to_string(copy.room) +
                     " of shared memory are left there",
                 Fault::IllegalAddress);
  return rows;
}

Status TensorRows::place_row(const TensorCopy& copy) {
  start_ = map.address;
  if (map.interleave) {
    if (rank_ < 3) return fault("is interleaved, with fewer than three dimensions");
    bytes = pitch = end_inside = 8 << map.interleave;
    return {};
  }
  int64_t unit = abi::element_bytes(map.element), first = copy.coordinates[0] * unit;
  bytes = uint32_t((map.last_in_box[0] + 1) * unit);
  if (first % kPieceBytes)
    return fault("starts at coordinate " + to_string(copy.coordinates[0]) +
                 " of the innermost dimension, which is not a multiple of 16 bytes");
  if (bytes % kPieceBytes) return fault("has a box whose inner dimension is not a multiple of 16 bytes");
  pitch = map.swizzle ? std::max(bytes, kPieceBytes << map.swizzle) : bytes;
  first_inside = uint32_t(std::clamp<int64_t>(-first, 0, bytes));
  end_inside = uint32_t(std::clamp<int64_t>((map.last_index[0] + int64_t{1}) * unit - first, 0, bytes));
  // Unlike a load, a store does not stop within 16 bytes, even at the tensor's edge.
  if (copy.kind != CopyKind::Load) end_inside = (end_inside + kPieceBytes - 1) / kPieceBytes * kPieceBytes;
  start_ += first + first_inside;
  return {};
}

void TensorRows::walk(int axis, int64_t start, int64_t restart, int64_t end) {
  axes_[axis] = {
      start, restart, end, map.skipped[axis] + 1, axis ? map.strides[axis - 1] : bytes, map.last_index[axis]};
}

Status TensorRows::walk_box(const TensorCopy& copy) {
  uint64_t rows = 1;
  for (int axis = first_; axis < rank_; ++axis) {
    int64_t start = copy.coordinates[axis], last = map.interleave && axis == rank_ - 2 ? 0 : map.last_in_box[axis];
    walk(axis, start, start, start + last + 1);
    rows *= last / axes_[axis].step + 1;
  }
  count = uint32_t(std::min<uint64_t>(rows, UINT32_MAX));
  return {};
}

/// The filter's first tap moves through the box between the corners, and then on to the next image. The offsets say
/// which tap is fetched.
Status TensorRows::walk_pixels(const TensorCopy& copy) {
  if (rank_ < 3) return fault("is im2col, with fewer than three dimensions");
  for (int side = 0; side < rank_ - 2; ++side) {
    int axis = first_ + side;
    int64_t start = copy.coordinates[axis], lower = map.lower_corner[side], offset = copy.offsets[side];
    int64_t end = map.last_index[axis] + int64_t{1} + map.upper_corner[side];
    if (start < lower || start >= end) return fault("starts at a pixel outside the box between its map's corners");
    if (copy.kind != CopyKind::Load && (lower < 0 || map.upper_corner[side] > 0))
      return fault("to global memory has a map whose corners lie outside the tensor");
    walk(axis, start + offset, lower + offset, end + offset);
  }
  if (int64_t slice = copy.coordinates[rank_ - 2]; map.interleave) walk(rank_ - 2, slice, slice, slice + 1);
  walk(rank_ - 1, copy.coordinates[rank_ - 1], 0, INT64_MAX);
  count = map.last_pixel + 1;
  return {};
}

}  // namespace heddle::cpu
