// `cp.async.bulk.tensor` and `cp.reduce.async.bulk[.tensor]`, done at once.
//
// A failure's code is a `Fault`, and its message a clause such as "a tensor copy's ...", to follow the kernel's name.
// An address with no memory behind it faults as a kernel's own access would.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "abi/tensor_map.h"
#include "support/status.h"

namespace heddle::cpu {

using abi::CopyKind;

struct TensorCopy {
  const std::byte* map = nullptr;  ///< Where the host sees the `abi::TensorMap`.
  CopyKind kind = CopyKind::Load;
  uint8_t rank = 0;        ///< The instruction's `.1d` to `.5d`.
  bool is_im2col = false;  ///< `.im2col` or `.im2col_no_offs`.
  std::array<int32_t, abi::kMaxTensorRank> coordinates{};
  std::array<uint16_t, abi::kMaxTensorRank - 2> offsets{};  ///< Of an im2col load.

  std::byte* tile = nullptr;    ///< Where the host sees it.
  uint32_t shared_address = 0;  ///< The tile's. It decides the swizzle.
  uint32_t room = 0;            ///< The bytes from the tile to the end of its block's shared memory.
  uint64_t memory_offset = 0;   ///< From a device address to where the host sees it.
};

/// Gives the bytes that the copy counts on an `mbarrier`. Those that are out of the tensor's bounds count too.
Result<uint32_t> copy_tensor(const TensorCopy& copy);

/// Tells of each run of global memory that the copy would read or write, and moves nothing. Gives how many bytes of
/// shared memory the tile spans.
Result<uint32_t> list_tensor_ranges(const TensorCopy& copy,
                                    const std::function<void(uint64_t address, uint32_t bytes)>& visit);

/// Whether a tensor copy has this reduction for this type.
bool can_reduce(CopyKind kind, abi::TensorElement element);

/// Combines `from` into `to`, atomically for each element. `to` is aligned to 8 bytes. The bitwise operators take any
/// integer type.
void reduce_range(CopyKind kind, abi::TensorElement element, std::byte* to, const std::byte* from, size_t bytes);

}  // namespace heddle::cpu
