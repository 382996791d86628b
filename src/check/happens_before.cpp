#include "check/happens_before.h"

#include <utility>

#include "backend/cpu/engine/warp.h"

namespace heddle::check {
namespace {

constexpr unsigned kWholeBlock = 32;

uint64_t key_of(uint64_t block, unsigned warp) { return block * (kWholeBlock + 1) + warp; }

}  // namespace

Stamp GridOrder::begin_turn(uint64_t block) {
  return turns_.emplace_back(BlockTurn{clock += kTick, INT64_MAX, block}).begin;
}

std::optional<uint64_t> GridOrder::block_of(Stamp access) const {
  auto next = std::ranges::upper_bound(turns_, access, {}, &BlockTurn::begin);
  if (next == turns_.begin() || access >= next[-1].end) return std::nullopt;
  return next[-1].block;
}

const Knowledge* GridOrder::join(const Knowledge* a, const Knowledge* b) {
  auto includes = [](const Knowledge* whole, const Knowledge* part) {
    return !part || whole == part || (whole && (whole->left == part || whole->right == part));
  };
  if (includes(a, b)) return a;
  return includes(b, a) ? b : add({std::max(a->time, b->time), a, b});
}

void Acquired::add(const Knowledge* knowledge, GridOrder& grid) {
  if (!knowledge || seen_.contains(knowledge)) return;
  discover(knowledge);
  all_ = grid.join(all_, knowledge);
}

void Acquired::discover(const Knowledge* knowledge) {
  if (knowledge && seen_.insert(knowledge).second) unread_.emplace(knowledge->time, knowledge);
}

bool Acquired::covers(Stamp access, uint64_t block) {
  if (!all_) return false;
  auto is_known = [&](unsigned warp) {
    auto entry = known_until_.find(key_of(block, warp));
    return entry != known_until_.end() && access < entry->second;
  };
  auto extend = [&](uint64_t key, Stamp time) { known_until_[key] = std::max(known_until_[key], time); };
  while (!is_known(kWholeBlock) && !is_known(thread_of(access) / 32)) {
    if (unread_.empty() || unread_.top().first <= access) return false;
    const Knowledge& next = *unread_.top().second;
    unread_.pop();
    discover(next.left);
    discover(next.right);
    if (next.warp == Knowledge::kNoFact) continue;
    extend(key_of(next.block, next.warp), next.time);
    extend(key_of(next.block, kWholeBlock), next.barrier_time);
  }
  return true;
}

void BlockOrder::begin_block(uint64_t index) {
  block_ = index;
  begin_turn();
  barrier_time = turn_start;
  if (!std::exchange(has_knowledge_, false)) return;
  for (Warp& warp : warps_) {
    if (warp.acquired.all()) warp.acquired = {};
    warp.for_block = warp.for_device = nullptr;
  }
  acquired_ = {};
  published_ = nullptr;
  released_.clear();
  named_barriers_ = {};
}

void BlockOrder::pass_barrier() {
  barrier_time = grid_.clock += kTick;
  if (!has_knowledge_) return;
  for (Warp& warp : warps_) {
    acquired_.add(warp.acquired.all(), grid_);
    published_ = grid_.join(published_, std::exchange(warp.for_device, nullptr));
  }
}

void BlockOrder::synchronize_lanes(unsigned warp, uint32_t lanes) {
  auto& known = warps_[warp].lanes;
  auto merged = std::make_shared<LaneTimes>();
  const LaneTimes* previous = nullptr;
  for (unsigned lane : cpu::Bits(lanes)) {
    if (!known[lane] || known[lane].get() == previous) continue;
    previous = known[lane].get();
    for (unsigned other = 0; other < 32; ++other) (*merged)[other] = std::max((*merged)[other], (*previous)[other]);
  }
  grid_.clock += kTick;
  for (unsigned lane : cpu::Bits(lanes)) {
    (*merged)[lane] = grid_.clock;
    known[lane] = merged;
  }
}

const Knowledge* BlockOrder::make_fact(unsigned warp) {
  has_knowledge_ = true;
  return grid_.add({grid_.clock += kTick, warps_[warp].acquired.all(), acquired_.all(), warp, block_, barrier_time});
}

void BlockOrder::arrive_at_named_barrier(unsigned warp, unsigned number) {
  const Knowledge*& barrier = named_barriers_[number % named_barriers_.size()];
  barrier = grid_.join(barrier, make_fact(warp));
}

void BlockOrder::pass_named_barrier(unsigned warp, unsigned number) {
  warps_[warp].acquired.add(named_barriers_[number % named_barriers_.size()], grid_);
}

void BlockOrder::fence(unsigned warp, bool is_block_scoped) {
  warps_[warp].for_block = make_fact(warp);
  if (!is_block_scoped) warps_[warp].for_device = warps_[warp].for_block;
}

void BlockOrder::release(unsigned warp, uint64_t address, bool is_block_scoped) {
  Warp& self = warps_[warp];
  if (self.for_block) released_[address] = grid_.join(released_[address], self.for_block);
  if (is_block_scoped) return;
  self.for_device = grid_.join(self.for_device, published_);
  if (self.for_device) grid_.released[address] = grid_.join(grid_.released[address], self.for_device);
}

void BlockOrder::acquire(unsigned warp, uint64_t address, bool is_block_scoped) {
  auto take_from = [&](const std::unordered_map<uint64_t, const Knowledge*>& released) {
    auto entry = released.find(address);
    if (entry == released.end()) return;
    has_knowledge_ = true;
    warps_[warp].acquired.add(entry->second, grid_);
  };
  take_from(released_);
  if (!is_block_scoped) take_from(grid_.released);
}

bool BlockOrder::is_before(Stamp earlier, uint64_t block, unsigned thread) {
  Warp& warp = warps_[thread / 32];
  unsigned other = thread_of(earlier);
  if (block == block_) {
    if (earlier < barrier_time || other == thread) return true;
    const LaneTimes* lanes = warp.lanes[thread % 32].get();
    if (other / 32 == thread / 32 && (earlier < warp.synchronized_at || (lanes && earlier < (*lanes)[other % 32])))
      return true;
  }
  return has_knowledge_ && (acquired_.covers(earlier, block) || warp.acquired.covers(earlier, block));
}

}  // namespace heddle::check
