// Which bytes of a tensor go where in a tile. A *row* is a run of the tensor's bytes: a line of a tiled box, or the
// channels of one pixel of an im2col column.
//
// An interleaved tensor has the dimensions W, H, D, C and N, or fewer spatial ones. Its channels are cut into slices of
// 16 or 32 bytes, and C counts those. A row is one slice of one pixel, and a copy takes a single index of C.
#pragma once

#include <algorithm>

#include "backend/cpu/engine/tensor_copy.h"

namespace heddle::cpu {

class TensorRows {
 public:
  /// Fails as an H100 would.
  static Result<TensorRows> of(const TensorCopy& copy);

  /// Calls `visit(offset, address, is_inside)` for each row in turn: where it is in the tile, before any swizzle, and
  /// the device address of its byte `first_inside`. No byte of a row that is not inside belongs to the tensor.
  template <class Visit>
  void for_each(Visit visit) const {
    std::array<int64_t, abi::kMaxTensorRank> at;
    std::ranges::transform(axes_, at.begin(), &Axis::start);
    const Axis inner = axes_[first_];
    for (uint32_t row = 0; row < count;) {
      uint64_t address = start_;
      bool is_inside = first_inside < end_inside;
      for (int axis = first_ + 1; axis < rank_; ++axis) {
        address += at[axis] * axes_[axis].stride;
        is_inside &= uint64_t(at[axis]) <= axes_[axis].last;
      }
      int64_t index = at[first_];
      do {
        visit(row * pitch, address + index * inner.stride, is_inside && uint64_t(index) <= inner.last);
      } while (++row < count && (index += inner.step) < inner.end);
      at[first_] = inner.restart;
      for (int axis = first_ + 1; axis < rank_ && (at[axis] += axes_[axis].step) >= axes_[axis].end; ++axis)
        at[axis] = axes_[axis].restart;
    }
  }

  abi::TensorMap map;
  uint32_t count = 1;
  uint32_t bytes = 0, pitch = 0;              ///< Of a row, and from one to the next in the tile.
  uint32_t first_inside = 0, end_inside = 0;  ///< The bytes of a row that are read from or written to the tensor.

 private:
  /// An index goes from `start` by `step`. At `end` it goes back to `restart`, and the next one takes a step.
  struct Axis {
    int64_t start = 0, restart = 0, end = 0, step = 1;
    uint64_t stride = 0, last = 0;
  };

  Status place_row(const TensorCopy& copy);
  void walk(int axis, int64_t start, int64_t restart, int64_t end);
  Status walk_box(const TensorCopy& copy);
  Status walk_pixels(const TensorCopy& copy);

  int first_ = 0, rank_ = 0;  ///< The dimensions that lead from row to row.
  uint64_t start_ = 0;
  std::array<Axis, abi::kMaxTensorRank> axes_;
};

}  // namespace heddle::cpu
