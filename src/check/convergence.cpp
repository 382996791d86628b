#include "check/convergence.h"

namespace heddle::check {
namespace {

HEDDLE_FOR_EACH_ISA uint32_t lanes_with_mask(const abi::WarpEvent& event, uint32_t members) {
  return HEDDLE_LANES_WHERE((HEDDLE_LANES(event.operands[0]) & UINT32_MAX) == members);
}

}  // namespace

Convergence::Convergence(Grid& grid, BlockOrder& order)
    : grid_(grid),
      order_(order),
      threads_(grid.launch.block[0] * grid.launch.block[1] * grid.launch.block[2]),
      warps_((threads_ + 31) / 32) {}

void Convergence::begin_block(uint64_t index) {
  block_ = index;
  barrier_ = nullptr;
  for (Warp& warp : warps_) warp = {};
}

void Convergence::catch_up(const abi::WarpEvent& event) {
  Warp& warp = warps_[event.warp];
  if (warp.in_meetings & event.mask) end_meetings(event.warp, event.mask);
  if (warp.at_barrier & event.mask) pass_barrier();
  if (warp.at_named_barrier & event.mask) {
    order_.pass_named_barrier(event.warp, warp.barrier_number);
    warp.at_named_barrier = 0;
  }
  // They have joined the others again, so they were not on their way out.
  if (warp.missed_meeting & event.mask && warp.meeting.arrived & event.mask) report_absent_lanes(event.warp);
  warp.watch();
}

void Convergence::pass_barrier() {
  order_.pass_barrier();
  for (unsigned index = 0; index < warps_.size(); ++index) {
    Warp& warp = warps_[index];
    if (uint32_t missing = existing_lanes(index) & ~warp.at_barrier; missing != warp.missed_barrier) {
      warp.missed_barrier = missing;
      warp.barrier = barrier_;
      if (warp.finishing) report_skipped_barrier(index, warp.finishing, *warp.finish);
    }
    warp.at_barrier = 0;
    warp.watch();
  }
  barrier_ = nullptr;
}

void Convergence::report_skipped_barrier(unsigned index, uint32_t lanes, const CheckSite& instead) {
  const Warp& warp = warps_[index];
  if (warp.missed_barrier & lanes && warp.barrier->has(abi::kSiteAligned))
    grid_.findings.skipped_barrier(*warp.barrier, thread(index, warp.missed_barrier & lanes), instead);
}

void Convergence::arrive_first_or_late(const abi::WarpEvent& event, const CheckSite& site) {
  Warp& warp = warps_[event.warp];
  ThreadId arrival = thread(event.warp, event.mask);
  if (warp.missed_meeting & event.mask) report_absent_lanes(event.warp);
  report_skipped_barrier(event.warp, event.mask, site);
  warp.missed_barrier &= ~event.mask;
  if (!barrier_) {
    barrier_ = &site;
    first_arrival_ = arrival;
  } else if (barrier_ != &site && barrier_->has(abi::kSiteAligned) && site.has(abi::kSiteAligned)) {
    grid_.findings.different_barriers(*barrier_, first_arrival_, site, arrival);
  }
  warp.watch();
}

void Convergence::named_barrier(const abi::WarpEvent& event, const CheckSite& site) {
  Warp& warp = warps_[event.warp];
  warp.barrier_number = event.operands[0][first_lane(event.mask)];
  order_.arrive_at_named_barrier(event.warp, warp.barrier_number);
  if (site.has(abi::kSiteOnlyArrives)) return;
  warp.named_barrier = &site;
  warp.at_named_barrier |= event.mask;
  warp.watch();
}

void Convergence::collective(const abi::WarpEvent& event, const CheckSite& site) {
  for (uint32_t rest = event.mask; rest;) {
    auto members = uint32_t(event.operands[0][first_lane(rest)]);
    uint32_t lanes = lanes_with_mask(event, members) & rest;
    rest &= ~lanes;
    for (unsigned lane : Bits(lanes & ~members))
      grid_.findings.caller_outside_mask(site, thread(event.warp, 1U << lane), members);
    if (lanes & members) meet(event.warp, site, members, lanes & members);
  }
}

void Convergence::meet(unsigned index, const CheckSite& site, uint32_t members, uint32_t lanes) {
  uint32_t expected = members & existing_lanes(index);
  if (lanes == expected) return synchronize(index, members);
  Warp& warp = warps_[index];
  auto meeting = std::ranges::find_if(
      warp.meetings, [&](const Meeting& each) { return each.members == members && each.site->detail == site.detail; });
  if (meeting == warp.meetings.end()) meeting = warp.meetings.insert(meeting, {&site, members});
  meeting->arrived |= lanes;
  warp.in_meetings |= lanes;
  if (meeting->arrived == expected) {
    warp.in_meetings &= ~expected;
    warp.meetings.erase(meeting);
    synchronize(index, members);
  }
  warp.watch();
}

void Convergence::end_meetings(unsigned index, uint32_t lanes) {
  Warp& warp = warps_[index];
  std::erase_if(warp.meetings, [&](const Meeting& meeting) {
    if (!(meeting.arrived & lanes)) return false;
    warp.in_meetings &= ~meeting.arrived;
    synchronize(index, meeting.members);
    uint32_t missing = meeting.members & existing_lanes(index) & ~meeting.arrived;
    if (missing & ~warp.missed_meeting) {
      warp.missed_meeting = missing;
      warp.meeting = meeting;
    }
    if (missing & (warp.at_barrier | warp.in_meetings)) report_absent_lanes(index);
    return true;
  });
}

void Convergence::synchronize(unsigned warp, uint32_t members) {
  if ((existing_lanes(warp) & ~members) == 0) return order_.synchronize_warp(warp);
  order_.synchronize_lanes(warp, members);
}

void Convergence::report_absent_lanes(unsigned index) {
  Warp& warp = warps_[index];
  const Meeting& meeting = warp.meeting;
  grid_.findings.absent_lanes(*meeting.site, thread(index, meeting.arrived), meeting.members,
                              std::exchange(warp.missed_meeting, 0));
}

std::optional<Waiter> Convergence::waiter() const {
  for (unsigned index = 0; index < warps_.size(); ++index) {
    const Warp& warp = warps_[index];
    if (warp.at_named_barrier) return Waiter{warp.named_barrier, thread(index, warp.at_named_barrier)};
  }
  return barrier_ ? std::optional(Waiter{barrier_, first_arrival_}) : std::nullopt;
}

}  // namespace heddle::check
