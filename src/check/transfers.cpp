#include "check/transfers.h"

namespace heddle::check {

using abi::CheckEvent;
using abi::Completion;

Transfers::Warp& Transfers::warp_at(unsigned warp) {
  if (warp >= warps_.size()) warps_.resize(warp + 1);
  return warps_[warp];
}

const Knowledge* Transfers::completion(unsigned warp, Agent operation) {
  const Knowledge* fact = by_.order.make_fact(warp);
  return by_.order.grid.graph.add({fact->time, fact, nullptr, operation});
}

void Transfers::announce(const abi::WarpEvent& event) {
  for (unsigned lane : Bits(event.mask)) warp_at(event.warp).announced[lane] = {event.site, event.operands[0][lane]};
}

void Transfers::make(unsigned thread, Ranges read, Ranges written) {
  unsigned warp = thread / 32, lane = thread % 32;
  auto [number, mbarrier] = warp_at(warp).announced[lane];
  if (number == UINT32_MAX) return;
  Stamp start = by_.order.grid.tick();
  abi::WarpEvent event{.site = number, .mask = 1U << lane, .warp = warp};
  for (Ranges ranges : {read, written}) {
    ++event.site;
    for (auto [address, bytes] : ranges) {
      event.operands[0][lane] = address;
      if (bytes > 0) memory_.access_range(event, bytes);
    }
  }

  const CheckSite& site = by_.grid.module.sites[number];
  if (Completion(site.detail) == Completion::ProductGroup) by_.in_flight.add_product(warp, site);
  if (Completion(site.detail) != Completion::Phase || written.empty()) return;
  // A multicast signals at the same place in each block that it writes to.
  const SharedObjects *named = targets_.shared_near(mbarrier), *target = targets_.shared_near(written[0].address);
  if (!named || !target) return;
  mbarrier += target->start() - named->start();
  by_.cluster.phases.arrive(by_.grid.bytes_at(mbarrier), completion(warp, operation_agent(start)));
}

void Transfers::use_mbarrier(const abi::WarpEvent& event, const CheckSite& site) {
  Warp& warp = warp_at(event.warp);
  const Knowledge* arriving = nullptr;
  if (site.event == CheckEvent::PhaseArrive && site.has(abi::kSiteAsynchronous)) {
    Stamp store = std::exchange(warp.store, 0);
    arriving = completion(event.warp, store ? operation_agent(store) : copies_agent(by_.order.block, event.warp));
  } else if (site.event == CheckEvent::PhaseArrive) {
    arriving = by_.order.make_fact(event.warp);
  }
  if (site.event == CheckEvent::PhaseWait) warp.waiter.reset();
  Phases& phases = by_.cluster.phases;
  std::pair<uint64_t, bool> previous;
  for (unsigned lane : Bits(event.mask)) {
    uint64_t address = event.operands[0][lane];
    bool is_in_vain = site.event == CheckEvent::PhaseWait && !event.operands[1][lane];
    // The barrier's own access has been reported if it is nowhere.
    if (std::exchange(previous, {address, is_in_vain}) == std::pair(address, is_in_vain) ||
        !targets_.shared_near(address))
      continue;
    const std::byte* word = by_.grid.bytes_at(address);
    if (is_in_vain) {
      warp.waiter = {&site, {by_.order.block, 32 * event.warp + lane}, 1};
      warp.awaited_word = word;
    } else if (site.event == CheckEvent::PhaseWait) {
      by_.order.learn(event.warp, phases.ended(word));
    } else {
      arriving ? phases.arrive(word, arriving) : phases.start(word);
    }
  }
}

void Transfers::use_cluster_barrier(const abi::WarpEvent& event, const CheckSite& site) {
  Warp& warp = warp_at(event.warp);
  warp.waiter.reset();
  if (site.event == CheckEvent::ClusterWait) return by_.cluster.wait(by_.rank, event.warp, event.mask);
  by_.cluster.arrive(by_.rank, event.warp, event.mask);
  warp.waiter = {&site, {by_.order.block, 32 * event.warp + first_lane(event.mask)}, -1};
  warp.awaited_word = nullptr;
}

std::optional<Waiter> Transfers::waiter() const {
  std::optional<Waiter> found;
  for (const Warp& warp : warps_) {
    if (!warp.waiter) continue;
    Waiter waiter = *warp.waiter;
    uint64_t word = 0;
    if (warp.awaited_word) std::memcpy(&word, warp.awaited_word, sizeof word);
    // Copies are made at once, so a phase that lacks bytes was given the wrong count.
    waiter.blame += abi::mbarrier::field(word, abi::mbarrier::kBytes) != 0;
    if (!found || waiter.blame > found->blame) found = waiter;
  }
  return found;
}

}  // namespace heddle::check
