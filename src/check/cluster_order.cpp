#include "check/cluster_order.h"

#include "check/lanes.h"

namespace heddle::check {

void ClusterOrder::begin() {
  start_ = order_.tick();
  phases.clear();
  meetings_.clear();
  for (Member& member : members_) member.arrivals.clear();
}

void ClusterOrder::arrive(unsigned rank, unsigned warp, uint32_t lanes) {
  Member& member = members_[rank];
  member.arrivals.resize(size_t{32} * warps());
  uint32_t number = member.arrivals[32 * warp + first_lane(lanes)];
  for (unsigned lane : Bits(lanes)) ++member.arrivals[32 * warp + lane];
  if (number >= meetings_.size()) meetings_.resize(number + 1);
  meetings_[number].knowledge = order_.graph.join(meetings_[number].knowledge, member.order.make_fact(warp));
}

void ClusterOrder::wait(unsigned rank, unsigned warp, uint32_t lanes) {
  for (Member& member : members_) member.arrivals.resize(size_t{32} * warps());
  uint32_t arrivals = members_[rank].arrivals[32 * warp + first_lane(lanes)];
  if (arrivals == 0) return;
  Meeting& meeting = meetings_[arrivals - 1];
  // A warp that has not come has exited, which counts as its arrival.
  for (unsigned each = 0; !meeting.is_over && each < size() * warps(); ++each) {
    Member& member = members_[each / warps()];
    if (std::ranges::max(std::span(member.arrivals).subspan(size_t{32} * (each % warps()), 32)) < arrivals)
      meeting.knowledge = order_.graph.join(meeting.knowledge, member.order.make_fact(each % warps()));
  }
  meeting.is_over = true;
  members_[rank].order.learn(warp, meeting.knowledge);
}

void ClusterOrder::visit(unsigned rank, const FaultyAccess& access, const Object& object) {
  if (!access.site.place || !grid_.checker.reporter.is_on(Kind::Race)) return;
  unsigned warp = access.by.thread / 32;
  Visit visit{order_.clock + access.by.thread, access.address, &object};
  bool is_first = visits_.insert_or_assign({&access.site, rank, warp, object.rank}, visit).second;
  if (is_first && rank != object.rank &&
      !members_[rank].order.knows(warp, start_, block_agent(members_[object.rank].order.block)))
    grid_.findings.race(access, access.site, access.by, object, Hazard::PeerStart);
}

bool ClusterOrder::ends_in_time(const CheckSite& site, unsigned rank, const Visit& visit) const {
  const Member& owner = members_[visit.object->rank];
  uint64_t by = members_[rank].order.block;
  auto completion = abi::Completion(site.detail);
  if (rank == visit.object->rank && completion != abi::Completion::Phase)
    return owner.in_flight.is_over(visit.stamp, by, completion, false, thread_of(visit.stamp));
  for (unsigned warp = 0; warp < warps(); ++warp) {
    if (rank == visit.object->rank
            ? owner.order.knows(warp, visit.stamp, operation_agent(visit.stamp))
            : owner.order.knows(warp, visit.stamp, warp_agent(by, warp_of(visit.stamp)), block_agent(by)))
      return true;
  }
  return false;
}

void ClusterOrder::end() {
  for (const auto& [key, visit] : visits_) {
    auto [site, rank, warp, owner] = key;
    if (ends_in_time(*site, rank, visit)) continue;
    ThreadId by{members_[rank].order.block, thread_of(visit.stamp)};
    grid_.findings.race({*site, by, visit.address}, *site, by, *visit.object,
                        rank == owner ? Hazard::OwnExit : Hazard::PeerExit);
  }
  visits_.clear();
}

bool ClusterOrder::has_proxy_fence(Stamp write, uint64_t by, unsigned rank, unsigned thread) const {
  return std::ranges::any_of(members_, [&](const Member& member) {
    return member.in_flight.has_proxy_fence(write, by, members_[rank].order, thread);
  });
}

}  // namespace heddle::check
