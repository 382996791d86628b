#include "check/happens_before.h"

#include <utility>

#include "backend/cpu/engine/warp.h"

namespace heddle::check {

std::optional<uint64_t> GridOrder::block_of(Stamp access) const {
  auto next = std::ranges::upper_bound(turns_, access, {}, &BlockTurn::begin);
  if (next == turns_.begin() || access >= next[-1].end) return std::nullopt;
  return next[-1].block;
}

void BlockOrder::Learnt::clear() {
  sure.clear();
  unfenced.clear();
  unfenced_nearby = nullptr;
  forget_lock();
}

void BlockOrder::Learnt::forget_lock() {
  through_lock.clear();
  through_lock_nearby = nullptr;
}

void BlockOrder::begin_block(uint64_t index) {
  block = index;
  begin_turn();
  start = barrier_time = turn_start;
  if (!std::exchange(has_knowledge_, false)) return;
  for (Warp& warp : warps_) {
    warp.learnt.clear();
    warp.for_block = warp.for_device = nullptr;
    warp.holding = Holding::Nothing;
    warp.locks = 0;
  }
  common_.clear();
  published_ = nullptr;
  released_.clear();
  named_barriers_ = {};
}

void BlockOrder::pass_barrier() {
  barrier_time = grid.tick();
  if (has_knowledge_) share_at_barrier();
}

void BlockOrder::share_at_barrier() {
  KnowledgeGraph& graph = grid.graph;
  Holding held = Holding::Nothing;
  for (Warp& warp : warps_) {
    const Learnt& own = warp.learnt;
    common_.sure.add(own.sure.all(), graph);
    common_.sure.add(own.unfenced_nearby, graph);
    common_.unfenced.add(own.unfenced.all(), graph);
    common_.through_lock.add(own.through_lock.all(), graph);
    published_ = graph.join(published_, std::exchange(warp.for_device, nullptr));
    if (warp.locks) held = std::max({held, warp.holding, Holding::BlockFenced});
  }
  if (held == Holding::Nothing) common_.forget_lock();
  for (Warp& warp : warps_) warp.holding = held;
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
  grid.tick();
  for (unsigned lane : cpu::Bits(lanes)) {
    (*merged)[lane] = grid.clock;
    known[lane] = merged;
  }
}

const Knowledge* BlockOrder::make_fact(unsigned warp) {
  has_knowledge_ = true;
  auto all_of = [&](const Learnt& learnt) { return grid.graph.join(learnt.sure.all(), learnt.unfenced.all()); };
  return grid.graph.add({grid.tick(), all_of(warps_[warp].learnt), all_of(common_), warp_agent(block, warp),
                         block_agent(block), barrier_time});
}

void BlockOrder::learn(unsigned warp, const Knowledge* knowledge) {
  has_knowledge_ = true;
  if (knowledge) warps_[warp].learnt_at = std::max(warps_[warp].learnt_at, knowledge->time);
  warps_[warp].learnt.sure.add(knowledge, grid.graph);
}

void BlockOrder::arrive_at_named_barrier(unsigned warp, unsigned number) {
  const Knowledge*& barrier = named_barriers_[number % named_barriers_.size()];
  barrier = grid.graph.join(barrier, make_fact(warp));
}

void BlockOrder::fence(unsigned warp, bool is_block_scoped) {
  Warp& self = warps_[warp];
  learn(warp, self.learnt.unfenced_nearby);
  if (self.holding != Holding::Nothing)
    self.holding = std::max(self.holding, is_block_scoped ? Holding::BlockFenced : Holding::DeviceFenced);
  self.for_block = make_fact(warp);
  if (is_block_scoped) return;
  learn(warp, self.learnt.unfenced.all());
  learn(warp, common_.unfenced.all());
  self.for_device = self.for_block;
}

void BlockOrder::release(unsigned warp, uint64_t address, Signal signal) {
  if (!has_knowledge_) return;
  Warp& self = warps_[warp];
  bool frees_own_lock = signal.frees_lock && self.locks > 0;
  auto leave = [&](std::unordered_map<uint64_t, Released>& all, const Knowledge* knowledge) {
    if (!knowledge) return;
    const Knowledge*& left = frees_own_lock || signal.takes_lock ? all[address].sections : all[address].signals;
    left = grid.graph.join(left, knowledge);
  };
  leave(released_, self.for_block);
  if (!signal.is_block_scoped) leave(grid.released, self.for_device = grid.graph.join(self.for_device, published_));
  if (frees_own_lock) free_lock(warp);
}

void BlockOrder::free_lock(unsigned warp) {
  Warp& self = warps_[warp];
  if (--self.locks > 0) return;
  self.holding = Holding::Nothing;
  self.learnt.forget_lock();
}

void BlockOrder::acquire(unsigned warp, uint64_t address, Signal signal) {
  Warp& self = warps_[warp];
  Learnt& learnt = self.learnt;
  auto take_from = [&](const std::unordered_map<uint64_t, Released>& all, bool is_nearby) {
    auto entry = all.find(address);
    if (entry == all.end()) return;
    has_knowledge_ = true;
    auto [signals, sections] = entry->second;
    for (const Knowledge* knowledge : {signals, signal.takes_lock ? nullptr : sections}) {
      (signal.is_relaxed ? learnt.unfenced : learnt.sure).add(knowledge, grid.graph);
      if (is_nearby && signal.is_relaxed) learnt.unfenced_nearby = grid.graph.join(learnt.unfenced_nearby, knowledge);
    }
    if (!signal.takes_lock) return;
    learnt.through_lock.add(sections, grid.graph);
    if (is_nearby) learnt.through_lock_nearby = grid.graph.join(learnt.through_lock_nearby, sections);
  };
  take_from(released_, true);
  if (!signal.is_block_scoped) take_from(grid.released, false);
  if (!signal.takes_lock) return;
  has_knowledge_ = true;
  ++self.locks;
  self.holding = signal.is_relaxed ? Holding::Unfenced : Holding::DeviceFenced;
}

void BlockOrder::decide(unsigned warp) {
  Warp& self = warps_[warp];
  Acquired& into = self.holding == Holding::DeviceFenced ? self.learnt.sure : self.learnt.unfenced;
  for (const Learnt* learnt : {&self.learnt, &common_}) into.add(learnt->through_lock.all(), grid.graph);
  if (self.holding == Holding::BlockFenced) learn(warp, self.learnt.through_lock_nearby);
}

bool BlockOrder::knows(unsigned warp, Stamp access, Agent agent, Agent other) {
  return warps_[warp].learnt.sure.covers(access, agent, other) || common_.sure.covers(access, agent, other);
}

Order BlockOrder::order_of(Stamp earlier, uint64_t by, unsigned thread) {
  Warp& warp = warps_[thread / 32];
  unsigned other = thread_of(earlier);
  if (by == block) {
    if (earlier < barrier_time || other == thread) return Order::Before;
    const LaneTimes* lanes = warp.lanes[thread % 32].get();
    if (other / 32 == thread / 32 && (earlier < warp.synchronized_at || (lanes && earlier < (*lanes)[other % 32])))
      return Order::Before;
  }
  if (!has_knowledge_) return Order::Concurrent;
  Agent agent = warp_agent(by, other / 32), whole = block_agent(by);
  if (knows(thread / 32, earlier, agent, whole)) return Order::Before;

  auto is_in = [&](Acquired Learnt::* part) {
    return (warp.learnt.*part).covers(earlier, agent, whole) || (common_.*part).covers(earlier, agent, whole);
  };
  Holding weaker = std::min(holding_of(earlier), warp.holding);
  bool is_through_lock = is_in(&Learnt::through_lock);
  if (is_through_lock && weaker != Holding::Nothing)
    return weaker >= (by == block ? Holding::BlockFenced : Holding::DeviceFenced) ? Order::Before : Order::IfLockFenced;
  if (is_in(&Learnt::unfenced)) return Order::IfReaderFenced;
  return is_through_lock ? Order::ByLuck : Order::Concurrent;
}

}  // namespace heddle::check
