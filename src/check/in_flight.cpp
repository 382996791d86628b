#include "check/in_flight.h"

#include <utility>

#include "abi/cooperation_abi.h"

namespace heddle::check {

using abi::Completion;

void Groups::await(uint32_t lanes, uint64_t groups_left, Stamp now) {
  while (lanes) {
    uint32_t lane = lanes & -lanes, alike = lanes;
    uint64_t passed = 0;
    auto commit = std::find_if(commits_.rbegin(), commits_.rend(), [&](const Commit& each) {
      alike &= each.lanes & lane ? each.lanes : ~each.lanes;
      return each.lanes & lane && passed++ == groups_left;
    });
    if (commit != commits_.rend()) waits_.push_back({now, commit->time, alike});
    lanes &= ~alike;
  }
}

std::optional<Stamp> Groups::end_of(Stamp access) const {
  auto wait = std::find_if(
      std::ranges::upper_bound(waits_, access, {}, &Wait::time), waits_.end(),
      [&](const Wait& each) { return access < each.covers_until && each.lanes >> thread_of(access) % 32 & 1; });
  return wait == waits_.end() ? std::nullopt : std::optional(wait->time);
}

InFlight::Warp& InFlight::warp_at(unsigned warp) {
  if (warp >= warps_.size()) warps_.resize(warp + 1);
  return warps_[warp];
}

void InFlight::commit(unsigned warp, uint32_t lanes, Completion kind) {
  Warp& self = warp_at(warp);
  Stamp now = order_.grid.tick();
  if (kind == Completion::CopyGroup) return self.copies.commit(lanes, now);
  if (kind == Completion::ProductGroup) return self.product_groups.push_back(self.products.size());
  self.bulk_reads.commit(lanes, now);
  self.bulk_writes.commit(lanes, now);
}

void InFlight::await(unsigned warp, uint32_t lanes, Completion kind, uint64_t groups_left, bool only_reads) {
  Warp& self = warp_at(warp);
  Stamp now = order_.grid.tick();
  if (kind == Completion::CopyGroup) return self.copies.await(lanes, groups_left, now);
  if (kind == Completion::ProductGroup) return await_products(warp, groups_left);
  self.bulk_reads.await(lanes, groups_left, now);
  if (!only_reads) self.bulk_writes.await(lanes, groups_left, now);
}

// The four warps make a product together, so it is over for all when it is for one.
void InFlight::await_products(unsigned warp, uint64_t groups_left) {
  const std::vector<size_t>& groups = warps_[warp].product_groups;
  size_t count = groups.size() > groups_left ? groups[groups.size() - 1 - groups_left] : 0;
  if (count <= warps_[warp].awaited_products) return;
  warps_[warp].awaited_products = count;
  unsigned first = warp - warp % abi::kWarpgroupWarps;
  for (unsigned other = first; other < first + abi::kWarpgroupWarps; ++other) {
    const std::vector<Product>& products = warp_at(other).products;
    if (count <= products.size())
      order_.learn(
          warp, order_.grid.graph.add({.time = products[count - 1].end, .agent = products_agent(order_.block, other)}));
  }
}

void InFlight::add_product(unsigned warp, const CheckSite& site) {
  warp_at(warp).products.push_back({order_.grid.tick(), &site});
}

const CheckSite* InFlight::unawaited_product(unsigned warp, uint64_t number) {
  const Warp& self = warp_at(warp);
  return number > self.awaited_products && number <= self.products.size() ? self.products[number - 1].site : nullptr;
}

void InFlight::add_proxy_fence(unsigned warp) {
  warp_at(warp).proxy_fences.push_back({order_.grid.tick(), order_.latest_heard(warp)});
}

bool InFlight::has_proxy_fence(Stamp write, uint64_t by, BlockOrder& reader, unsigned thread) const {
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    const std::vector<ProxyFence>& fences = warps_[warp].proxy_fences;
    bool is_writers = by == order_.block && warp == warp_of(write),
         is_readers = &reader == &order_ && warp == thread / 32;
    auto first =
        std::ranges::upper_bound(fences, write, {}, is_writers ? &ProxyFence::time : &ProxyFence::latest_heard);
    if (first != fences.end() &&
        (is_readers || reader.order_of(first->time + Stamp{32} * warp, order_.block, thread) < Order::ByLuck))
      return true;
  }
  return false;
}

std::optional<Stamp> InFlight::end_of(Stamp access, Completion kind, bool writes) {
  Warp& warp = warp_at(warp_of(access));
  if (kind == Completion::CopyGroup) return warp.copies.end_of(access);
  if (kind == Completion::BulkGroup) return (writes ? warp.bulk_writes : warp.bulk_reads).end_of(access);
  return std::nullopt;
}

bool InFlight::is_over(Stamp access, uint64_t by, Completion kind, bool writes, unsigned thread) {
  if (kind == Completion::Phase) return order_.knows(thread / 32, access, operation_agent(access));
  if (kind == Completion::ProductGroup) return order_.knows(thread / 32, access, products_agent(by, warp_of(access)));
  // Another block's waits are not at hand, so it is taken to have made them.
  std::optional<Stamp> end = by == order_.block ? end_of(access, kind, writes) : time_of(access);
  if (end && order_.order_of(*end | thread_of(access), by, thread) < Order::ByLuck) return true;
  return kind == Completion::CopyGroup && order_.knows(thread / 32, access, copies_agent(by, warp_of(access)));
}

bool InFlight::is_over_for_all(Stamp access, Completion kind) {
  return end_of(access, kind, true).value_or(INT64_MAX) < order_.barrier_time;
}

void Phases::arrive(const std::byte* word, const Knowledge* knowledge) {
  Barrier& barrier = catch_up(word);
  barrier.current = graph_.join(barrier.current, knowledge);
}

// Whatever can end a phase has an event before it, so a change of parity since the last is the end of one.
Phases::Barrier& Phases::catch_up(const std::byte* word) {
  Barrier& barrier = barriers_[word];
  uint64_t bits = 0;
  std::memcpy(&bits, word, sizeof bits);
  if (bool parity = bits >> abi::mbarrier::kParity; std::exchange(barrier.parity, parity) != parity)
    barrier.ended = graph_.join(barrier.ended, std::exchange(barrier.current, nullptr));
  return barrier;
}

}  // namespace heddle::check
