#include "backend/cpu/engine/waits.h"

#include <algorithm>
#include <cstring>

#include "backend/cpu/engine/bits.h"
#include "support/words.h"

namespace heddle::cpu {
namespace {

constexpr size_t kMostWaitsDescribed = 4;

std::string describe_mbarrier(int32_t offset, const std::byte* shared) {
  using namespace abi::mbarrier;
  uint64_t word = 0;
  std::memcpy(&word, shared + offset, sizeof word);
  int32_t pending = field(word, kPending), bytes = field(word, kBytes);
  std::string text = "the mbarrier at shared byte " + std::to_string(offset) + ", whose phase of parity " +
                     std::to_string(word >> kParity);
  if (pending) text += " lacks " + std::to_string(pending) + " of " + counted(field(word, kExpected), "arrival");
  if (pending && bytes) text += " and";
  if (bytes > 0) text += " expects " + counted(bytes, "more byte");
  if (bytes < 0) text += " got " + counted(-bytes, "byte") + " more than it expected";
  return pending || bytes ? text : text + " expects nothing, as if it had no `mbarrier.init`";
}

}  // namespace

void Waits::start(unsigned blocks, unsigned warps) {
  blocks_.assign(blocks, {.live = Bits::first(warps)});
  block_warps_ = warps;
  live_warps_ = blocks * warps;
  warps_.assign(live_warps_, {});
  cluster_arrivals_ = cluster_phases_ = 0;
  // A look that succeeds is not reported, so each thread may in turn release another while all seem to look in vain.
  patience_ = uint64_t{4} * abi::kWarpSize * live_warps_ * std::min(live_warps_, abi::kWarpSize) + 10'000;
  note_progress();
}

void Waits::arrive(Warp warp, uint32_t number, uint32_t threads, int32_t votes) {
  note_progress();
  WarpState& state = state_of(warp);
  bool waits = votes != abi::kOnlyArrives;
  state.at = waits ? number : kRunning;
  if (number == abi::kWarpgroupBarrier) return;
  if (number == abi::kClusterBarrier) {
    state.cluster_waits += waits;
    if (waits || state.cluster_arrivals > cluster_phases_) return;
    state.cluster_arrivals = cluster_phases_ + 1;
    ++cluster_arrivals_;
    return end_cluster_phase_if_complete();
  }
  Barrier& barrier = blocks_[warp.block].barriers[number];
  ++barrier.arrivals;
  barrier.arrived |= 1U << warp.index;
  barrier.threads = threads;
  if (waits) {
    state.answer = abi::kStillWaits;
    barrier.waiting |= 1U << warp.index;
    barrier.votes += votes;
  }
  release_if_complete(warp.block, barrier);
}

void Waits::release_if_complete(unsigned block, Barrier& barrier) {
  if (!barrier.arrived) return;
  bool whole_block = barrier.threads == 0 || barrier.threads == block_warps_ * abi::kWarpSize;
  if (whole_block ? (blocks_[block].live & ~barrier.arrived) != 0 : barrier.arrivals * abi::kWarpSize < barrier.threads)
    return;
  for (unsigned index : Bits(barrier.waiting)) state_of({block, index}).answer = barrier.votes;
  barrier = {};
}

void Waits::end_cluster_phase_if_complete() {
  if (cluster_arrivals_ < live_warps_) return;
  cluster_arrivals_ = 0;
  ++cluster_phases_;
}

uint32_t Waits::laggards(Warp warp) const {
  uint32_t late = 0, first = warp.index / abi::kWarpgroupWarps * abi::kWarpgroupWarps;
  for (unsigned index = first; index < first + abi::kWarpgroupWarps; ++index)
    if ((index < block_warps_ ? state_of({warp.block, index}).products : 0) < state_of(warp).products)
      late |= 1U << index;
  return late;
}

bool Waits::lacks_group(Warp warp) const {
  return state_of(warp).at == abi::kWarpgroupBarrier && (laggards(warp) & ~blocks_[warp.block].live) != 0;
}

int32_t Waits::pass(Warp warp) {
  WarpState& state = state_of(warp);
  auto passes_if = [](bool condition) { return condition ? 0 : abi::kStillWaits; };
  int32_t answer = state.at == abi::kWarpgroupBarrier ? passes_if(laggards(warp) == 0)
                   : state.at == abi::kClusterBarrier
                       ? passes_if(std::max(state.cluster_arrivals, state.cluster_waits) <= cluster_phases_)
                       : state.answer;
  if (answer == abi::kStillWaits) {
    ++vain_looks_, ++vain_in_turn_;
  } else {
    state.at = kRunning;
    note_progress();
  }
  return answer;
}

void Waits::leave(Warp warp) {
  note_progress();
  blocks_[warp.block].live &= ~(1U << warp.index);
  for (Barrier& barrier : blocks_[warp.block].barriers) release_if_complete(warp.block, barrier);
  state_of(warp).at = kRunning;
  --live_warps_;
  cluster_arrivals_ -= state_of(warp).cluster_arrivals > cluster_phases_;
  if (cluster_arrivals_ > 0) end_cluster_phase_if_complete();
}

void Waits::await(Warp warp, int32_t mbarrier, bool is_first) {
  state_of(warp).at = kAtMbarrier;
  state_of(warp).mbarrier = mbarrier;
  if (is_first) return note_progress();
  ++vain_looks_, ++vain_in_turn_;
}

void Waits::count_product(Warp warp) {
  ++state_of(warp).products;
  note_progress();
}

bool Waits::ends_turn() {
  if (vain_in_turn_ <= uint64_t{2} * block_warps_) return false;
  vain_in_turn_ = 0;
  return true;
}

std::string Waits::describe_wait(Warp warp, const std::byte* shared) const {
  const WarpState& state = state_of(warp);
  if (state.at == kAtMbarrier) return "on " + describe_mbarrier(state.mbarrier, shared);
  if (state.at == abi::kWarpgroupBarrier) return "for a `wgmma` that not all four warps of the warpgroup make";
  if (state.at == abi::kClusterBarrier)
    return "at the cluster's barrier, which lacks " + counted(live_warps_ - cluster_arrivals_, "warp");
  const Barrier& barrier = blocks_[warp.block].barriers[state.at];
  return "at barrier " + std::to_string(state.at) + ", which " + counted(barrier.arrivals, "warp") + " of " +
         std::to_string(barrier.threads ? barrier.threads / abi::kWarpSize : block_warps_) + " reached";
}

std::string Waits::describe(const std::function<std::string(unsigned)>& name,
                            const std::function<const std::byte*(unsigned)>& shared) const {
  std::vector<std::string> seen;
  std::string text;
  for (unsigned block = 0; block < blocks_.size(); ++block) {
    for (unsigned index : Bits(blocks_[block].live)) {
      if (state_of({block, index}).at == kRunning) continue;
      std::string wait = describe_wait({block, index}, shared(block));
      if (seen.size() == kMostWaitsDescribed || std::ranges::count(seen, wait)) continue;
      text += (seen.empty() ? "warp " : "; warp ") + std::to_string(index) + " of " + name(block) + " waits " + wait;
      seen.push_back(wait);
    }
  }
  return text;
}

}  // namespace heddle::cpu
