#include "check/block_checker.h"

#include "backend/cpu/engine/faults.h"

namespace heddle::check {
namespace {

using abi::CheckEvent;
using namespace std::chrono_literals;

constexpr int kEventsPerTurn = 4096;
/// A thread that reads a flag may be waiting for another block, so that counts for more.
constexpr int kEventsPerPoll = 128;
constexpr auto kLongestSilence = 10s, kLongestStall = 5s;
constexpr unsigned kFewestIdlePauses = 64;

}  // namespace

BlockChecker::BlockChecker(Grid& grid, const abi::Worker& worker)
    : grid_(grid),
      sites_(grid.module.sites.data()),
      order_(grid.order),
      convergence_(grid, order_),
      memory_(grid, order_, worker) {}

BlockChecker::~BlockChecker() {
  if (!has_turn_) return;
  if (!grid_.waiter) grid_.waiter = convergence_.waiter();
  leave_turn();
}

void BlockChecker::take_turn() {
  grid_.checker.turn.lock();
  has_turn_ = true;
  until_pause_ = kEventsPerTurn;
  // What the sites remember may be another thread's shared memory, or another grid's footprint.
  Checker& checker = grid_.checker;
  std::pair<const void*, uint64_t> self(this, grid_.launch.grid_id);
  if (std::exchange(checker.latest_runner, self) != self || !std::exchange(has_run_, true)) {
    ++checker.objects.generation;
    checker.close_quiet_ranges();
  }
}

void BlockChecker::leave_turn() {
  memory_.undo_faulty_stores();
  memory_.close_shared_quiet_ranges();
  grid_.order.end_turn();
  has_turn_ = false;
  grid_.checker.turn.unlock();
}

void BlockChecker::begin_block(uint64_t linear_index) {
  take_turn();
  order_.begin_block(linear_index);
  convergence_.begin_block(linear_index);
  memory_.begin_block(linear_index);
}

void BlockChecker::end_block() {
  ++grid_.progress;
  leave_turn();
}

uint32_t BlockChecker::event(const abi::WarpEvent& event) {
  if (!event.mask) return 0;
  CheckSite& site = sites_[event.site];
  auto kind = CheckEvent(event.kind);
  memory_.undo_faulty_stores();
  // An atomic operation and the event that follows it share a turn.
  if (--until_pause_ < 0 && kind != CheckEvent::Observe) pause();
  convergence_.notice(event);
  if (kind > CheckEvent::Update) return uncommon_event(event, site);
  if (!site.is_strong()) ++grid_.progress;
  return memory_.access(event, site, event.mask == convergence_.existing_lanes(event.warp));
}

uint32_t BlockChecker::uncommon_event(const abi::WarpEvent& event, CheckSite& site) {
  switch (CheckEvent(event.kind)) {
    case CheckEvent::Barrier: convergence_.barrier(event, site); break;
    case CheckEvent::NamedBarrier: convergence_.named_barrier(event, site); break;
    case CheckEvent::Collective: convergence_.collective(event, site); break;
    case CheckEvent::Fence: order_.fence(event.warp, site.has(abi::kSiteBlockScope)); break;
    case CheckEvent::Observe:
      if (grid_.may_wait) until_pause_ -= kEventsPerPoll;
      memory_.observe(event, site);
      break;
    case CheckEvent::UnseenStore: memory_.unseen_store(event); break;
    case CheckEvent::LocalFault: memory_.local_fault(event, site); break;
    case CheckEvent::UnsetUse: memory_.unset_use(event, site); break;
    case CheckEvent::Allocate: memory_.allocate(event, site); break;
    case CheckEvent::Free: return memory_.free(event, site);
    default: break;
  }
  return 0;
}

void BlockChecker::pause() {
  auto now = std::chrono::steady_clock::now();
  // A kernel may never end, for the very reason that has been found.
  if (!grid_.findings.is_empty() && now - grid_.flushed_at > kLongestSilence) {
    grid_.findings.flush(false);
    grid_.flushed_at = now;
  }
  if (is_stuck(now) && convergence_.waiter()) cpu::abandon_kernel({.fault = cpu::Fault::Deadlock});
  until_pause_ = kEventsPerTurn;
  if (!grid_.checker.turn.is_wanted()) return;
  leave_turn();
  take_turn();
  order_.begin_turn();
}

bool BlockChecker::is_stuck(std::chrono::steady_clock::time_point now) {
  if (!grid_.may_wait || std::exchange(seen_progress_, grid_.progress) != grid_.progress) idle_pauses_ = 0;
  if (idle_pauses_++ == 0) idle_since_ = now;
  return idle_pauses_ > kFewestIdlePauses && now - idle_since_ > kLongestStall;
}

}  // namespace heddle::check
