#include "check/worker_checker.h"

#include "backend/cpu/engine/faults.h"

namespace heddle::check {
namespace {

using abi::CheckEvent;
using namespace std::chrono_literals;

constexpr int kEventsPerTurn = 4096;
/// A thread that reads a flag may be waiting for another block, so that counts for more.
constexpr int kEventsPerPoll = 128;
/// Some seconds' worth. Counting time instead would make the report differ from run to run.
constexpr uint64_t kLongestSilence = 16384;
constexpr auto kLongestStall = 5s;
constexpr unsigned kFewestIdlePauses = 64;

/// In a trial every worker has a clock of its own, and all start where the grid's does.
Trial::Share* join_trial(Grid& grid) {
  Trial::Share* share = grid.trial ? &grid.trial->join(grid.submission.work) : nullptr;
  if (share) share->clock = grid.order.start - kTick;
  return share;
}

}  // namespace

WorkerChecker::WorkerChecker(Grid& grid, const abi::Worker& worker, WorkerChecker* first)
    : grid_(grid),
      sites_(grid.module.sites.data()),
      first_(first ? *first : *this),
      share_(first ? first->share_ : join_trial(grid)),
      order_(first    ? first->order_.grid
             : share_ ? order_in_trial_.emplace(share_->clock)
                      : grid.order),
      accessor_{grid, order_, in_flight_, first ? first->accessor_.cluster : own_cluster_.emplace(grid, order_.grid),
                first ? first->accessor_.cluster.size() : 0},
      convergence_(grid, order_),
      targets_(grid, worker, accessor_.rank, share_) {
  accessor_.cluster.add(order_, in_flight_);
  for (Targets* other : first_.all_targets_) {
    other->peers.push_back(&targets_.shared);
    targets_.peers.push_back(&other->shared);
  }
  first_.all_targets_.push_back(&targets_);
}

WorkerChecker::~WorkerChecker() {
  if (!first_.has_turn_) return;
  note_waiter(convergence_.waiter());
  note_waiter(transfers_.waiter());
  memory_.undo_faulty_stores();
  if (&first_ == this) leave_turn();
}

void WorkerChecker::note_waiter(std::optional<Waiter> waiter) {
  if (waiter &&
      (!grid_.waiter || std::tie(waiter->blame, grid_.waiter->thread) > std::tie(grid_.waiter->blame, waiter->thread)))
    grid_.waiter = waiter;
}

void WorkerChecker::take_turn() {
  if (share_) return;
  grid_.checker.turn.lock();
  first_.has_turn_ = true;
}

void WorkerChecker::leave_turn() {
  memory_.undo_faulty_stores();
  order_.grid.end_turn();
  if (std::exchange(first_.has_turn_, false)) grid_.checker.turn.unlock();
}

void WorkerChecker::take_over() {
  std::exchange(first_.running_, this)->memory_.undo_faulty_stores();
  order_.grid.end_turn();
  order_.begin_turn();
  targets_.refresh();
}

void WorkerChecker::begin_block(uint64_t linear_index) {
  ClusterOrder& cluster = accessor_.cluster;
  if (&first_ == this) {
    take_turn();
    // Unless one block has told another something, no fact outlives its cluster.
    if (order_.grid.released.empty() && (share_ || !grid_.may_wait)) order_.grid.graph.clear();
    cluster.begin();
  } else {
    order_.grid.end_turn();
  }
  first_.running_ = this;
  until_pause_ = kEventsPerTurn;
  accessor_.cluster_start = cluster.size() > 1 ? cluster.start() : 0;
  targets_.refresh();
  if (order_.grid.clock > kLastTime) targets_.forget();
  order_.begin_block(linear_index);
  in_flight_.begin_block();
  transfers_.begin_block();
  convergence_.begin_block(linear_index);
  targets_.begin_block();
}

// A cluster's blocks are ended together, by rank.
void WorkerChecker::end_block() {
  resume();
  convergence_.end_block();
  if (accessor_.rank + 1 < accessor_.cluster.size()) return;
  accessor_.cluster.end();
  if (!share_) ++grid_.progress;
  leave_turn();
}

void WorkerChecker::will_serve(abi::Service service) {
  using enum abi::Service;
  constexpr abi::Service kRepeatable[] = {TextureFetch, TextureQuery, SurfaceQuery, SurfaceLoad, BulkCopy,
                                          TensorCopy,   ReachPeer,    Clock,        GlobalTimer, Sleep};
  if (!std::ranges::count(kRepeatable, service)) grid_.require_order();
}

void WorkerChecker::will_transfer(uint32_t thread, std::span<const Range> read, std::span<const Range> written) {
  resume();
  has_progressed_ = true;
  transfers_.make(thread, read, written);
}

uint32_t WorkerChecker::event(const abi::WarpEvent& event) {
  if (!event.mask) return 0;
  const CheckSite& site = sites_[event.site];
  auto kind = CheckEvent(event.kind);
  resume();
  memory_.undo_faulty_stores();
  // An atomic operation and the event that follows it share a turn.
  if (--until_pause_ < 0 && kind != CheckEvent::Observe) pause();
  convergence_.notice(event);
  if (kind == CheckEvent::Barrier) {
    has_progressed_ = true;
    convergence_.barrier(event, site);
    return 0;
  }
  if (kind > CheckEvent::Update) return uncommon_event(event, site);
  has_progressed_ |= !site.is_strong();
  if (site.has(abi::kSiteFinishes | abi::kSiteDecides | abi::kSiteAsynchronous)) prepare_access(event, site);
  return memory_.access(event, site);
}

void WorkerChecker::prepare_access(const abi::WarpEvent& event, const CheckSite& site) {
  if (site.has(abi::kSiteFinishes)) convergence_.finish(event, site);
  if (site.has(abi::kSiteDecides) && order_.holding(event.warp) != Holding::Nothing &&
      !site.has(abi::kSiteTakesLock | abi::kSiteFreesLock))
    order_.decide(event.warp);
  if (site.has(abi::kSiteAsynchronous) && abi::Completion(site.detail) == abi::Completion::Phase)
    transfers_.begin_store(event.warp);
}

uint32_t WorkerChecker::uncommon_event(const abi::WarpEvent& event, const CheckSite& site) {
  auto for_each_lane = [&](auto report) {
    for (unsigned lane : Bits(event.mask))
      report(FaultyAccess{site, {order_.block, 32 * event.warp + lane}, event.operands[0][lane]},
             event.operands[1][lane]);
  };
  GridFindings& findings = grid_.findings;
  auto completion = abi::Completion(site.detail);
  switch (CheckEvent(event.kind)) {
    case CheckEvent::NamedBarrier: convergence_.named_barrier(event, site); break;
    case CheckEvent::Collective: convergence_.collective(event, site); break;
    case CheckEvent::Fence: order_.fence(event.warp, site.has(abi::kSiteBlockScope)); break;
    case CheckEvent::Observe:
      if (grid_.may_wait) until_pause_ -= kEventsPerPoll;
      memory_.observe(event, site);
      break;
    case CheckEvent::Commit: in_flight_.commit(event.warp, event.mask, completion); break;
    case CheckEvent::Await:
      in_flight_.await(event.warp, event.mask, completion, event.operands[0][first_lane(event.mask)],
                       site.has(abi::kSiteAwaitsReads));
      break;
    case CheckEvent::PhaseStart:
    case CheckEvent::PhaseArrive:
    case CheckEvent::PhaseWait: transfers_.use_mbarrier(event, site); break;
    case CheckEvent::Transfer: transfers_.announce(event); break;
    case CheckEvent::ProxyFence: in_flight_.add_proxy_fence(event.warp); break;
    case CheckEvent::ClusterArrive:
    case CheckEvent::ClusterWait: transfers_.use_cluster_barrier(event, site); break;
    case CheckEvent::UnseenStore: memory_.unseen_store(event); break;
    case CheckEvent::LocalFault:
      for_each_lane([&](auto access, uint64_t bytes) { findings.local_fault(access, bytes); });
      break;
    case CheckEvent::IndexFault:
      for_each_lane([&](auto access, uint64_t count) { findings.index_fault(access, count); });
      break;
    case CheckEvent::Dangling: for_each_lane([&](auto access, uint64_t) { findings.dangling(access); }); break;
    case CheckEvent::UnsetUse: memory_.unset_use(event, site); break;
    case CheckEvent::Allocate: memory_.allocate(event, site); break;
    case CheckEvent::Free: return memory_.free(event, site);
    default: break;
  }
  return 0;
}

void WorkerChecker::pause() {
  until_pause_ = kEventsPerTurn;
  if (order_.grid.clock > kLastTime) targets_.forget();
  if (share_) {
    if (grid_.trial->has_failed() || is_stuck(std::chrono::steady_clock::now())) grid_.trial->fail();
    return;
  }
  // A kernel may never end, for the very reason that has been found.
  if (!grid_.findings.is_empty() && ++grid_.pauses_since_flush % kLongestSilence == 0) grid_.findings.flush(false);
  grid_.progress += has_progressed_;
  if (is_stuck(std::chrono::steady_clock::now()) && (convergence_.waiter() || transfers_.waiter()))
    cpu::abandon_kernel({.fault = cpu::Fault::Deadlock});
  if (!grid_.checker.turn.is_wanted()) return;
  leave_turn();
  take_turn();
  order_.begin_turn();
  targets_.refresh();
}

bool WorkerChecker::is_stuck(std::chrono::steady_clock::time_point now) {
  bool has_any_progressed = std::exchange(seen_progress_, grid_.progress) != grid_.progress;
  if (std::exchange(has_progressed_, false) || has_any_progressed || !grid_.may_wait) idle_pauses_ = 0;
  if (idle_pauses_++ == 0) idle_since_ = now;
  return idle_pauses_ > kFewestIdlePauses && now - idle_since_ > kLongestStall;
}

}  // namespace heddle::check
