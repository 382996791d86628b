// The model's constants. Those of a product come from its data sheet (support/gpu_models.def). The others are read off
// the times of the programs in bench/gpu_model/micro, whose cases are named here. Those were taken on an H200, which
// has the H100's SMs and crossbar, and are assumed to hold for all GPUs. Times are in cycles of an SM.
#pragma once

#include <algorithm>

#include "profile/estimate/gpu.h"

namespace heddle::profile {

// pipes.cu: `latency_*`, over 4,096 steps
inline constexpr float kSimpleLatency = 4, kFp64Latency = 8, kSpecialLatency = 19, kMmaLatency = 27;
inline constexpr float kShuffleLatency = 26, kVoteLatency = 14, kBarrierLatency = 14, kBranchLatency = 20;
// `rate_shift_xor`, `rate_fast_sine`, and `rate_barrier`, for each warp
inline constexpr float kIntegerLanes = 64, kSpecialLanes = 16, kBarrierCycles = 2;
// Not measured: reading a thread's index, and a texture, which has four units.
inline constexpr float kSpecialRegisterLatency = 20, kTextureCycles = 8, kTextureLatency = 100;

// first_level.cu: `latency_shared`, `latency_l1` of memory.cu, and for constants a guess between them
inline constexpr float kSharedLatency = 25, kL1Latency = 37, kConstantLatency = 30;
// `cached/4/132/1`, `constant`, and the least that `cached` takes, less what its other instructions add
inline constexpr double kLinesInACycle = 4, kConstantCycles = 2, kLeastL1Cycles = 1.5;
/// From one of a warp's requests to its next.
inline constexpr double kRequestCycles = 2;

// memory.cu: `latency_l2`, and between `latency_dram` and `in_flight/1`, where a warp's neighbours compete with it
inline constexpr float kL2Latency = 280, kDramLatency = 750;
/// A batch of loads waits so much longer for each doubling of its size: `column_sums` of course/collectives.cu.
inline constexpr float kBatchDelay = 0.1;
// `l2_read/1` and `l2_write/1`. A write is a packet for each sector, and one more for a line that has gaps.
inline constexpr double kLinkReadCycles = 0.5, kLinkLineCycles = 1, kLinkPacketCycles = 1;
// `l2_read/264` and `l2_write/264`, in each cycle
inline constexpr double kL2SectorsPerSm = 1.08, kL2LinesPerSm = 0.6, kL2PacketsPerSm = 0.57;
// `read/256`, and what a visit to a line costs at least, from `read_strided` and `read_at_random`
inline constexpr double kDramShare = 0.915, kDramLineBytes = 90;
// `reread`, `write`, and `write_part`. An age is the share of the cache that has come in since.
inline constexpr double kL2Share = 0.6, kWriteBackAge = 0.85, kPartialWriteBackAge = 0.15;

// atomics.cu
inline constexpr float kFenceLatency = 555, kAtomicDelay = 200;
/// One slice of L2 serves so many neighbouring bytes: `by_lane_int/256`.
inline constexpr unsigned kSliceBytes = 512;
// A turn, for its slice (`by_lane_*/32`), for its sector (`by_lane_*/1`), and for all of L2 (`at_random_int/1048576`)
inline constexpr double kSliceCycles = 1.3, kWideSliceCycles = 2.3, kIntegerTurnCycles = 1.45, kFloatTurnCycles = 3.5;
inline constexpr double kAtomicTurnsPerSm = 0.36;
// `shared_int`, and `shared_float`, which retries a compare-and-swap while any lane of the block wins the address
inline constexpr double kLeastSharedAtomicCycles = 1.5, kSharedRetryCycles = 3, kRetriesPerRival = 0.45;

// hopper.cu: `latency_wgmma` less the product itself, half of `latency_mbarrier`, and the others by name
inline constexpr float kProductWaitLatency = 65, kMbarrierLatency = 35, kClusterBarrierLatency = 340,
                       kPeerLatency = 200;
/// For each wavefront: `rate_peer`.
inline constexpr double kPeerCycles = 7.8;

// launches.cu: `store`, `empty/32/65536` and `empty/1024/65536`
inline constexpr double kLaunchMicroseconds = 2.0, kBlockStartCycles = 1.2, kBlockLatency = 350;

struct Rates {
  explicit Rates(const Gpu& gpu)
      : sms(gpu.sms),
        fp32_lanes(gpu.fp32 / 2 / gpu.sms / gpu.clock),
        fp64_lanes(gpu.fp64 / 2 / gpu.sms / gpu.clock),
        tensor_flops(gpu.tensor / gpu.sms / gpu.clock),
        mma_share(gpu.capability == 90 ? 0.68 : 1),
        dram_bytes(gpu.memory_bytes * kDramShare / gpu.clock),
        l1_bytes(gpu.l1_kilobytes * 1024.0),
        l2_bytes(gpu.l2_kilobytes * 1024.0 * (gpu.capability % 10 == 0 ? kL2Share : 1)) {}

  double sms;
  double fp32_lanes, fp64_lanes, tensor_flops;  ///< For each SM and cycle.
  double mma_share;                             ///< Hopper reaches its peak only with `wgmma`.
  double dram_bytes;                            ///< For each cycle.
  double l1_bytes, l2_bytes;  ///< The A100's and the H100's L2 is in two halves, and each keeps its own copy of a line.
};

}  // namespace heddle::profile
