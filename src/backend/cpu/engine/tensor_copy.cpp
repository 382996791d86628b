#include "backend/cpu/engine/tensor_copy.h"

#include <cstring>

#include "backend/cpu/engine/tensor_rows.h"

namespace heddle::cpu {
namespace {

using abi::TensorElement;

constexpr uint32_t kChunkBytes = 16, kLongestRow = 256 * sizeof(double);

/// A swizzle exchanges the 16-byte chunks within each 128 bytes, by the bits above those in their shared address.
class Tile {
 public:
  Tile(const TensorCopy& copy, const abi::TensorMap& map)
      : start_(copy.tile), address_(copy.shared_address), mask_(((1U << map.swizzle) - 1) * kChunkBytes) {}

  void write(uint32_t offset, const std::byte* row, uint32_t bytes) const {
    if (!mask_) return (void)std::memcpy(start_ + offset, row, bytes);
    for (uint32_t at = 0; at < bytes; at += kChunkBytes) std::memcpy(chunk(offset + at), row + at, kChunkBytes);
  }

  void read(uint32_t offset, std::byte* row, uint32_t bytes) const {
    for (uint32_t at = 0; at < bytes; at += kChunkBytes) std::memcpy(row + at, chunk(offset + at), kChunkBytes);
  }

 private:
  std::byte* chunk(uint32_t offset) const { return start_ + (offset ^ ((address_ + offset) >> 3 & mask_)); }

  std::byte* start_;
  uint32_t address_, mask_;
};

std::byte* host_bytes(const TensorCopy& copy, uint64_t address) {
  return reinterpret_cast<std::byte*>(address + copy.memory_offset);
}

bool is_tf32(TensorElement element) { return element == TensorElement::Tf32 || element == TensorElement::Tf32Ftz; }

void round_to_tf32(std::byte* row, uint32_t bytes) {
  constexpr uint32_t kUnit = 1 << 13, kInfinity = 0x7F800000;
  for (uint32_t at = 0, bits = 0; at < bytes; at += sizeof bits) {
    std::memcpy(&bits, row + at, sizeof bits);
    bits = (bits & 0x7FFFFFFF) > kInfinity ? 0x7FFFFFFF : bits + kUnit / 2 - 1 + (bits / kUnit & 1);
    bits &= ~(kUnit - 1);
    std::memcpy(row + at, &bits, sizeof bits);
  }
}

void load(const TensorCopy& copy, const TensorRows& rows) {
  const Tile tile(copy, rows.map);
  const uint32_t bytes = rows.bytes, inside = rows.end_inside - rows.first_inside;
  const bool converts = is_tf32(rows.map.element), is_whole = inside == bytes && !converts;
  // Every row has its edges at the same bytes, so those are filled once.
  alignas(kChunkBytes) uint16_t filled[kLongestRow / 2], staged[kLongestRow / 2];
  std::fill_n(filled, bytes / 2, rows.map.fills_with_nan ? abi::kNanFill : uint16_t{0});
  if (!is_whole) std::memcpy(staged, filled, bytes);
  rows.for_each([&](uint32_t offset, uint64_t address, bool is_inside) {
    if (!is_inside) return tile.write(offset, reinterpret_cast<std::byte*>(filled), bytes);
    if (is_whole) return tile.write(offset, host_bytes(copy, address), bytes);
    auto* row = reinterpret_cast<std::byte*>(staged);
    std::memcpy(row + rows.first_inside, host_bytes(copy, address), inside);
    if (converts) round_to_tf32(row + rows.first_inside, inside);
    tile.write(offset, row, bytes);
  });
}

/// No coordinate is negative, so a row is cut only at its end.
void store(const TensorCopy& copy, const TensorRows& rows) {
  const Tile tile(copy, rows.map);
  const uint32_t bytes = rows.end_inside;
  alignas(kChunkBytes) std::byte staged[kLongestRow];
  rows.for_each([&](uint32_t offset, uint64_t address, bool is_inside) {
    if (!is_inside) return;
    std::byte* to = host_bytes(copy, address);
    if (copy.kind == CopyKind::Store) return tile.read(offset, to, bytes);
    tile.read(offset, staged, bytes);
    reduce_range(copy.kind, rows.map.element, to, staged, bytes);
  });
}

}  // namespace

Result<uint32_t> copy_tensor(const TensorCopy& copy) {
  Result<TensorRows> rows = TensorRows::of(copy);
  if (!rows.ok()) return rows.status();
  (copy.kind == CopyKind::Load ? load : store)(copy, *rows);
  return rows->count * rows->bytes;
}

Result<uint32_t> list_tensor_ranges(const TensorCopy& copy,
                                    const std::function<void(uint64_t address, uint32_t bytes)>& visit) {
  HEDDLE_ASSIGN(TensorRows rows, TensorRows::of(copy));
  rows.for_each([&](uint32_t, uint64_t address, bool is_inside) {
    if (is_inside) visit(address, rows.end_inside - rows.first_inside);
  });
  return rows.count * rows.pitch;
}

}  // namespace heddle::cpu
