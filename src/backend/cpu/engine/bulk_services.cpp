// The bulk copies that a thread asks of its `BlockRunner`.
#include <cstring>

#include "backend/cpu/engine/block_runner.h"
#include "backend/cpu/engine/tensor_copy.h"

namespace heddle::cpu {
namespace {

constexpr uint32_t kUnitBytes = 16;

Status announce(BlockObserver& observer, uint32_t thread, const TensorCopy& copy, uint64_t tile_address) {
  std::vector<BlockObserver::Range> read;
  HEDDLE_ASSIGN(uint32_t tile_bytes,
                list_tensor_ranges(copy, [&](uint64_t address, uint32_t bytes) { read.push_back({address, bytes}); }));
  std::vector<BlockObserver::Range> written = {{tile_address, tile_bytes}};
  if (copy.kind != abi::CopyKind::Load) read.swap(written);
  observer.will_transfer(thread, read, written);
  return {};
}

}  // namespace

BlockRunner::Tile BlockRunner::tile_at(uint64_t address) const {
  auto* bytes = reinterpret_cast<std::byte*>(address + launch->memory_offset);
  auto offset = static_cast<uint32_t>((bytes - shared) & (abi::kPeerDistance - 1));
  return {bytes, offset, launch->shared_stride - std::min(offset, launch->shared_stride)};
}

Result<uint32_t> BlockRunner::copy_in_bulk(const abi::ServiceCall& call) const {
  const uint64_t* arguments = call.arguments;
  uint64_t to = arguments[0], from = arguments[1];
  uint64_t bytes = arguments[2] / kUnitBytes * kUnitBytes;  // As an H200 does with a size that PTX forbids.
  auto kind = abi::CopyKind(arguments[3]);
  if ((to | from) % kUnitBytes != 0)
    return Status::error("a bulk copy's addresses must be multiples of 16", int(Fault::MisalignedAddress));
  Tile tile = tile_at(arguments[5] ? to : from);
  if (bytes > tile.room)
    return Status::error("a bulk copy of " + std::to_string(bytes) + " bytes at shared byte " +
                             std::to_string(tile.offset) + " goes past the end of the block's shared memory",
                         int(Fault::IllegalAddress));
  const BlockObserver::Range read[] = {{from, bytes}}, written[] = {{to, bytes}};
  if (observer_) observer_->will_transfer(call.thread, read, written);
  auto* target = reinterpret_cast<std::byte*>(to + launch->memory_offset);
  const auto* source = reinterpret_cast<const std::byte*>(from + launch->memory_offset);
  if (kind <= abi::CopyKind::Store)
    std::memmove(target, source, bytes);
  else
    reduce_range(kind, abi::TensorElement(arguments[4]), target, source, bytes);
  return uint32_t(bytes);
}

Result<uint32_t> BlockRunner::copy_through_map(const abi::ServiceCall& call) const {
  const uint64_t* arguments = call.arguments;
  Tile tile = tile_at(arguments[1]);
  TensorCopy copy{.map = reinterpret_cast<const std::byte*>(arguments[0] + launch->memory_offset),
                  .kind = abi::CopyKind(arguments[2]),
                  .rank = uint8_t(arguments[3]),
                  .is_im2col = arguments[4] != 0,
                  .tile = tile.bytes,
                  .shared_address = tile.offset,
                  .room = tile.room,
                  .memory_offset = uint64_t(launch->memory_offset)};
  for (size_t i = 0; i < copy.offsets.size(); ++i) copy.offsets[i] = arguments[5] >> 16 * i;
  for (size_t i = 0; i < copy.coordinates.size(); ++i) copy.coordinates[i] = int32_t(arguments[6 + i]);
  if (observer_ && observer_->follows_transfers()) HEDDLE_TRY(announce(*observer_, call.thread, copy, arguments[1]));
  return copy_tensor(copy);
}

}  // namespace heddle::cpu
