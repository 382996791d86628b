#include "profile/record/run_plan.h"

#include <algorithm>
#include <bit>

namespace heddle::profile {
namespace {

/// Neighbouring blocks share cache lines, so they are sampled together.
constexpr uint64_t kBlocksInARun = 8;
constexpr size_t kTouchesInAll = 1 << 16, kLeastTouches = 2048;
/// Requests of the whole GPU that count as simultaneous: about 4 MB, a small part of most L2 caches.
constexpr uint64_t kRequestsInAnEpoch = 1 << 15;
constexpr uint64_t kWarpsAtFirstLevel = 1024;

}  // namespace

RunPlan::RunPlan(const LaunchShape& shape, uint32_t sms, uint32_t blocks_per_sm, uint64_t sample)
    : blocks(shape.blocks()), warps((shape.threads_per_block() + kLanes - 1) / kLanes), sms(sms) {
  uint64_t per_sm = (blocks + sms - 1) / sms;
  resident = uint32_t(std::clamp<uint64_t>(blocks_per_sm, 1, per_sm));
  if (sample) stride = std::max<uint64_t>(blocks / std::max(sample, kBlocksInARun), 1);
  traced_count = std::min<uint64_t>(std::max<uint64_t>(blocks / sms, 1), 2 * resident);
  // Not quite the middle, which in a grid of two dimensions is the start of a row.
  first_traced = (blocks - (traced_count - 1) * sms) * 7 / 15;
  touches_per_warp = std::max(kTouchesInAll / (traced_count * warps), kLeastTouches);
  blocks_per_epoch = uint64_t{sms} * resident;
  uint64_t running = std::min(blocks, blocks_per_epoch) * warps;
  epoch_shift = std::bit_width(std::max<uint64_t>(kRequestsInAnEpoch / running, 1)) - 1;
  first_level = std::min<unsigned>(std::bit_width(blocks / stride * warps / kWarpsAtFirstLevel / 2), 24);
}

// A fixed place in each stretch could fall on one column of the grid every time.
bool RunPlan::counts(uint64_t block) const {
  if (stride == 1) return true;
  uint64_t run = block / kBlocksInARun, place = ((run / stride + 1) * 0x9e3779b97f4a7c15 >> 32) * stride >> 32;
  return run % stride == place || traces(block);
}

}  // namespace heddle::profile
