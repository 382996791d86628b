// Lanes are independent fibers, yet a warp must seem to run in lockstep wherever a program can tell. So a lane stops
// at each such place, and the compiler numbers those places in program order, with the end of a loop's trip after
// everything in the loop. Always resuming the lanes with the lowest position then makes those that took a short path
// wait for those that took a long one: the warp reconverges after every branch and every loop.
//
// Two things let later lanes go first, as they may on a GPU since Volta: a lane in a polling loop may be waiting for
// them, and a collective may name members that will meet it from another place in the program.
#include "backend/cpu/engine/warp.h"

#include <algorithm>
#include <utility>

#include "backend/cpu/engine/faults.h"
#include "backend/cpu/engine/fiber.h"

namespace heddle::cpu {
namespace {

using abi::Request;

/// Negative, zero or positive as `a` is before, at or after `b`. The outermost call that differs decides.
int compare(const abi::Position* a, const abi::Position* b) {
  while (a->depth > b->depth) a = a->caller;
  while (b->depth > a->depth) b = b->caller;
  int order = 0;
  for (; a; a = a->caller, b = b->caller)
    if (a->index != b->index) order = a->index < b->index ? -1 : 1;
  return order;
}

uint32_t reduce(Request request, uint32_t a, uint32_t b) {
  switch (request) {
    case Request::ReduceAdd: return a + b;
    case Request::ReduceSignedMin: return std::min<int32_t>(a, b);
    case Request::ReduceSignedMax: return std::max<int32_t>(a, b);
    case Request::ReduceUnsignedMin: return std::min(a, b);
    case Request::ReduceUnsignedMax: return std::max(a, b);
    case Request::ReduceAnd: return a & b;
    case Request::ReduceOr: return a | b;
    default: return a ^ b;
  }
}

template <class Predicate>
uint32_t lanes_where(uint32_t lanes, Predicate holds) {
  uint32_t chosen = 0;
  for (unsigned lane : Bits(lanes)) chosen |= static_cast<uint32_t>(holds(lane)) << lane;
  return chosen;
}

}  // namespace

void Warp::start(abi::Worker& worker, abi::Block& block, abi::Thread* lanes, uint32_t count) {
  worker_ = &worker;
  block_ = &block;
  lanes_ = lanes;
  live_ = Bits::first(count);
  polling_ = at_barrier_ = lacking_members_ = chained_ = 0;
  resume(live_);
}

void Warp::run() {
  answered_ |= std::exchange(polling_, 0);
  polls_memory_ = false;
  while (uint32_t ready = live_ & ~(polling_ | at_barrier_ | lacking_members_))
    step(ready == together_ ? ready : earliest(ready));
}

uint32_t Warp::earliest(uint32_t lanes) const {
  const abi::Position* lowest = &lanes_[*Bits(lanes)].position;
  uint32_t group = 0;
  for (unsigned lane : Bits(lanes)) {
    int order = compare(&lanes_[lane].position, lowest);
    if (order < 0) {
      lowest = &lanes_[lane].position;
      group = 0;
    }
    if (order <= 0) group |= 1U << lane;
  }
  return group;
}

void Warp::step(uint32_t group) {
  // Lanes at one position ask for the same thing, except for those that have already had their answer.
  uint32_t asking = group & ~answered_;
  switch (asking ? lanes_[*Bits(asking)].request : Request::Converge) {
    case Request::Await:
    case Request::Converge: break;
    case Request::ActiveMask:
      for (unsigned lane : Bits(group)) lanes_[lane].value = group;
      break;
    case Request::Service:
      for (unsigned lane : Bits(group)) {
        auto* call = reinterpret_cast<abi::ServiceCall*>(lanes_[lane].value);
        std::copy_n(block_->index, 3, call->block);
        call->thread = lanes_[lane].linear_index;
        worker_->service(worker_, static_cast<abi::Service>(lanes_[lane].selector), call);
      }
      break;
    case Request::Event: report_event(group); break;
    default: return meet(asking);
  }
  resume(group);
}

void Warp::report_event(uint32_t group) {
  abi::WarpEvent event;
  event.mask = group;
  event.warp = index();
  std::copy_n(block_->index, 3, event.block);
  for (unsigned lane : Bits(group)) {
    const auto& part = *reinterpret_cast<const abi::ThreadEvent*>(lanes_[lane].value);
    event.kind = part.kind;
    event.site = part.site;
    for (unsigned i = 0; i < abi::kEventOperands; ++i) event.operands[i][lane] = part.operands[i];
  }
  uint32_t answer = worker_->event(worker_, &event);
  for (unsigned lane : Bits(group)) lanes_[lane].value = answer >> lane & 1;
}

void Warp::resume(uint32_t lanes) {
  if (lanes != chained_) {
    void* const* first = nullptr;
    void* const** link = &first;
    for (unsigned lane : Bits(lanes)) {
      *link = &lanes_[lane].saved_stack;
      link = &lanes_[lane].successor;
    }
    *link = &engine_stack_;
    chained_ = lanes;
  }
  answered_ &= ~lanes;
  const abi::Thread& leader = lanes_[*Bits(lanes)];
  heddle_switch_stack(&engine_stack_, leader.saved_stack);

  uint32_t differences = 0;
  for (unsigned lane : Bits(lanes))
    differences |= (lanes_[lane].position.index ^ leader.position.index) | lanes_[lane].position.depth;
  together_ = differences ? 0 : lanes;
  if (together_ && leader.request >= Request::ActiveMask && leader.request < Request::Barrier) return;
  const abi::Thread* awaiting = nullptr;
  for (unsigned lane : Bits(lanes)) {
    switch (lanes_[lane].request) {
      case Request::Exit:
        live_ &= ~(1U << lane);
        lacking_members_ = 0;  // This may be the member that they lacked.
        break;
      case Request::Poll:
        polling_ |= 1U << lane;
        polls_memory_ = true;
        break;
      case Request::Await:
        if (!lanes_[lane].selector) polling_ |= 1U << lane;
        if (!awaiting || lanes_[lane].selector) awaiting = &lanes_[lane];
        break;
      case Request::Barrier:
      case Request::BarrierArrive: at_barrier_ |= 1U << lane; break;
      case Request::StackOverflow: abandon_kernel({.fault = Fault::StackOverflow});
      default: break;
    }
  }
  if (awaiting) worker_->await(worker_, index(), static_cast<int32_t>(awaiting->value), awaiting->selector);
}

void Warp::meet(uint32_t group) {
  uint32_t wanted = 0;
  for (unsigned lane : Bits(group)) wanted |= lanes_[lane].members & live_;
  if ((wanted & ~group) == 0) return perform_collective(group);

  while (group) {
    const abi::Thread& first = lanes_[*Bits(group)];
    uint32_t members = first.members & live_;
    uint32_t present = lanes_where(live_ & ~answered_, [&](unsigned lane) {
      return lanes_[lane].request == first.request && (lanes_[lane].members & live_) == members;
    });
    if ((members & ~present) == 0)
      perform_collective(present & (members | group));
    else
      lacking_members_ |= present & group;
    group &= ~present;
  }
}

void Warp::perform_collective(uint32_t lanes) {
  if (lanes_[*Bits(lanes)].request == Request::Multiply)
    worker_->multiply(worker_, index(), &block_->products[index()]);
  uint64_t results[abi::kWarpSize];
  const abi::Thread* previous = nullptr;
  uint64_t result = 0;
  for (unsigned lane : Bits(lanes)) {
    const abi::Thread& thread = lanes_[lane];
    bool differs_by_lane = thread.request == Request::Shuffle || thread.request == Request::Match;
    if (!previous || differs_by_lane || previous->members != thread.members) result = collective_result(thread, lanes);
    results[lane] = result;
    previous = &thread;
  }
  for (unsigned lane : Bits(lanes)) lanes_[lane].value = results[lane];
  answered_ |= lanes;
  lacking_members_ &= ~lanes;
}

uint64_t Warp::collective_result(const abi::Thread& thread, uint32_t lanes) const {
  uint32_t members = thread.members & lanes;
  switch (thread.request) {
    case Request::Multiply:
    case Request::SyncWarp: return 0;
    case Request::Shuffle: {
      unsigned source = thread.selector % abi::kWarpSize;
      return lanes >> source & 1 ? lanes_[source].value : 0;
    }
    case Request::Ballot: return lanes_where(members, [&](unsigned lane) { return lanes_[lane].value != 0; });
    case Request::Match: return lanes_where(members, [&](unsigned lane) { return lanes_[lane].value == thread.value; });
    default: {
      if (!members) return thread.value;
      uint32_t total = lanes_[*Bits(members)].value;
      for (unsigned lane : Bits(members & (members - 1))) total = reduce(thread.request, total, lanes_[lane].value);
      return total;
    }
  }
}

bool Warp::stop_waiting_for_members() {
  if (!lacking_members_) return false;
  perform_collective(earliest(lacking_members_));
  return true;
}

const abi::Thread* Warp::barrier_request() const {
  if (!live_ || at_barrier_ != live_) return nullptr;
  const abi::Thread& first = lanes_[*Bits(live_)];
  uint32_t alike = lanes_where(live_, [&](unsigned lane) { return lanes_[lane].selector == first.selector; });
  return alike == live_ ? &first : nullptr;
}

uint32_t Warp::barrier_votes() const {
  return __builtin_popcount(lanes_where(live_, [&](unsigned lane) { return lanes_[lane].value != 0; }));
}

void Warp::leave_barrier(uint32_t votes) {
  for (unsigned lane : Bits(live_)) lanes_[lane].value = votes;
  answered_ = live_;
  at_barrier_ = 0;
}

}  // namespace heddle::cpu
