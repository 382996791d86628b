// What kernels and the engine agree on for threads that work together other than as a whole block: clusters,
// barriers for some warps, mbarriers, bulk copies and the products of a warpgroup.
#pragma once

#include <cstdint>

namespace heddle::abi {

/// A cluster's blocks have their shared memory this far apart, in the order of their ranks, as a GPU's addresses do.
inline constexpr uint32_t kPeerDistanceBits = 24, kPeerDistance = 1U << kPeerDistanceBits;
inline constexpr uint32_t kMaxClusterBlocks = 16;

/// PTX numbers a block's barriers from 0. The two after those are not counted by threads.
inline constexpr uint32_t kNamedBarriers = 16;
/// Waiting at it is apart from arriving: a wait lasts until all live warps of the cluster have arrived as often.
inline constexpr uint32_t kClusterBarrier = 16;
/// A wait lasts until the other warps of the warpgroup have made as many products as this one.
inline constexpr uint32_t kWarpgroupBarrier = 17;
inline constexpr uint32_t kWarpgroupWarps = 4;

/// For `Worker::arrive`, in place of a count of votes.
inline constexpr int32_t kOnlyArrives = -1;
/// From `Worker::pass`, in place of a count of votes.
inline constexpr int32_t kStillWaits = -1;

/// The fields of an mbarrier's 64 bits. The state that an arrival returns is the word as it was before.
namespace mbarrier {
inline constexpr unsigned kFieldBits = 21;
inline constexpr uint64_t kFieldMask = (1U << kFieldBits) - 1;
inline constexpr unsigned kPending = 0;              ///< Arrivals that this phase still needs.
inline constexpr unsigned kExpected = kFieldBits;    ///< Arrivals that each phase needs.
inline constexpr unsigned kBytes = 2 * kFieldBits;   ///< Signed: the bytes expected, less those that have come.
inline constexpr unsigned kParity = 3 * kFieldBits;  ///< Of the phase under way.

constexpr int32_t field(uint64_t word, unsigned start) {
  return static_cast<int32_t>(static_cast<int64_t>(word << (64 - kFieldBits - start)) >> (64 - kFieldBits));
}
}  // namespace mbarrier

enum class MatrixElement : uint8_t { F16, BF16, TF32, E4M3, E5M2, S8, U8, B1, F32, S32 };

/// All that is constant about a `wgmma`, or about `mma`s that share operands. A warp makes *bands* of 16 rows.
struct ProductForm {
  MatrixElement a, b, sum;
  uint8_t tiles;  ///< Of eight columns.
  bool a_in_registers : 1;
  bool a_transposed : 1;
  bool b_transposed : 1;
  bool negates : 1;
  bool saturates : 1;
  bool is_sparse : 1;
  uint8_t selector : 2;  ///< Which lanes hold a sparse A's metadata.
  bool b_in_registers;   ///< Two to a tile, as for `mma`.
  uint8_t more_bands;    ///< Only with that. Each has the next four registers of A, and the next sums.
  uint8_t unused;
};

/// The operands of one warp's product, and in place of the sums its result.
struct alignas(64) Product {
  static constexpr uint32_t kSums = 0, kA = 128, kMetadata = 160, kB = 161, kRegisters = 193;

  uint32_t registers[kRegisters][32];
  ProductForm form;  ///< This and the rest are the operands of `Primitive::Multiply`, of 64 bits each.
  uint64_t a_descriptor;
  uint64_t b_descriptor;
  uint64_t accumulates;
};

}  // namespace heddle::abi
