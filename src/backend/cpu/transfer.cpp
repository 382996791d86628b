#include "backend/cpu/transfer.h"

#include <algorithm>
#include <cstring>

#include "backend/cpu/engine.h"

namespace heddle::cpu {
namespace {

using backend::CopyEnd;
using backend::MemoryKind;

/// Work is split at multiples of this, and less than two of them is not worth a second thread.
constexpr size_t kPieceBytes = 256 * 1024;

struct Rows {
  std::byte* first;
  size_t pitch, slice_rows;

  std::byte* row(size_t index, size_t height) const {
    return first + (index / height * slice_rows + index % height) * pitch;
  }
  bool is_dense(const cudaExtent& extent) const {
    return extent.height * extent.depth == 1 ||
           (pitch == extent.width && (extent.depth == 1 || slice_rows == extent.height));
  }
};

Rows rows_of(const CopyEnd& end) {
  if (const auto* array = static_cast<const CpuArray*>(end.array.get())) {
    size_t row = end.origin.z * array->slice_rows() + end.origin.y;
    return {array->buffer->bytes() + row * array->pitch() + end.origin.x, array->pitch(), array->slice_rows()};
  }
  bool is_hosts_own = end.kind == MemoryKind::Pageable || end.kind == MemoryKind::Registered;
  return {is_hosts_own ? reinterpret_cast<std::byte*>(end.address) : AddressSpace::get().bytes_at(end.address),
          end.pitch, end.slice_rows};
}

/// Calls `body(row, offset, bytes)` on pieces that cover `extent`, which counts as one long row if it is `dense`.
template <class Body>
void for_each_piece(const cudaExtent& extent, bool dense, Body body) {
  size_t rows = extent.height * extent.depth, total = rows * extent.width;
  if (dense && total < 2 * kPieceBytes) return body(0, 0, total);
  if (dense) {
    return parallel_for(round_up(total, kPieceBytes) / kPieceBytes, 1, [&](size_t begin, size_t end) {
      body(0, begin * kPieceBytes, std::min(end * kPieceBytes, total) - begin * kPieceBytes);
    });
  }
  parallel_for(rows, kPieceBytes / extent.width + 1, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row) body(row, 0, extent.width);
  });
}

}  // namespace

void run_copy(const backend::Copy& copy) {
  Rows to = rows_of(copy.to), from = rows_of(copy.from);
  const cudaExtent& extent = copy.extent;
  bool dense = to.is_dense(extent) && from.is_dense(extent);
  size_t total = extent.width * extent.height * extent.depth;
  if (dense && size_t(std::abs(to.first - from.first)) < total) {
    std::memmove(to.first, from.first, total);  // CUDA leaves an overlap undefined; at least it is repeatable.
    return;
  }
  for_each_piece(extent, dense, [&](size_t row, size_t offset, size_t bytes) {
    std::memmove(to.row(row, extent.height) + offset, from.row(row, extent.height) + offset, bytes);
  });
}

void run_fill(const backend::Fill& fill) {
  Rows to = rows_of(fill.to);
  cudaExtent extent{fill.extent.width * fill.element_bytes, fill.extent.height, fill.extent.depth};
  for_each_piece(extent, to.is_dense(extent), [&](size_t row, size_t offset, size_t bytes) {
    std::byte* start = to.row(row, extent.height) + offset;
    if (fill.element_bytes == 1 || fill.value == 0) {
      std::memset(start, int(fill.value), bytes);
      return;
    }
    std::memcpy(start, &fill.value, fill.element_bytes);
    for (size_t done = fill.element_bytes; done < bytes; done *= 2)
      std::memcpy(start + done, start, std::min(done, bytes - done));
  });
}

Status stage_source(backend::Copy& copy, DeviceShare& device) {
  const cudaExtent& extent = copy.extent;
  HEDDLE_ASSIGN(auto buffer,
                Buffer::create(device, extent.width * extent.height * extent.depth, Visibility::DeviceOnly));
  backend::ArrayShape shape{{8, 0, 0, 0, cudaChannelFormatKindUnsigned}, extent};
  CopyEnd staged{.kind = MemoryKind::Device, .array = std::make_shared<CpuArray>(shape, std::move(buffer))};
  run_copy({staged, copy.from, extent});
  copy.from = std::move(staged);
  return {};
}

}  // namespace heddle::cpu
