#include "check/model/effect_sites.h"

namespace heddle::check {
namespace {

using namespace abi;
using ptx::Action;

uint32_t flag_if(bool holds, SiteFlags flag) { return holds ? uint32_t{flag} : 0; }

SiteInfo fence_of(const ptx::Effect& effect) {
  return {.event = CheckEvent::Fence, .flags = flag_if(effect.is_block_scoped, kSiteBlockScope)};
}

/// The word of an `mbarrier` is memory like any other, and its phases order the threads that use it.
SiteInfo phase_site(const ptx::Effect& effect) {
  return {.event = effect.action == Action::Read    ? CheckEvent::PhaseWait
                   : effect.action == Action::Write ? CheckEvent::PhaseStart
                                                    : CheckEvent::PhaseArrive,
          .flags = flag_if(effect.is_asynchronous, kSiteAsynchronous)};
}

std::vector<SiteInfo> access_sites(const ptx::Form& form, const ptx::Effect& effect, uint32_t bytes) {
  if (effect.space == ptx::StateSpace::Parameter || effect.space == ptx::StateSpace::Local) return {};
  bool is_atomic = effect.order != ptx::MemoryOrder::Plain;
  SiteInfo site{.event = effect.action == Action::Read    ? CheckEvent::Load
                         : effect.action == Action::Write ? CheckEvent::Store
                                                          : CheckEvent::Update,
                .flags = flag_if(effect.writes(), kSiteWrites) | flag_if(is_atomic, kSiteAtomic) |
                         flag_if(is_atomic && effect.is_block_scoped, kSiteBlockScope) |
                         flag_if(!is_atomic && effect.is_strong(), kSiteVolatile) |
                         flag_if(effect.is_strong() && !effect.acquires(), kSiteRelaxed) |
                         flag_if(effect.ignores_old, kSiteNoValue) | flag_if(effect.compares, kSiteCompares) |
                         flag_if(effect.space == ptx::StateSpace::Constant, kSiteConstant),
                .bytes = bytes,
                .alignment = bytes};
  if (effect.extent == ptx::Extent::BarrierObject) return {site, phase_site(effect)};
  if (effect.extent == ptx::Extent::Matrix) {
    // Which lane touches which element is left open, so the access is the whole warp's.
    SiteInfo meeting{.event = CheckEvent::Collective};
    site.bytes = ptx::matrix_lines(form).bytes_per_lane();
    site.alignment = 1;
    return {meeting, site, meeting};
  }
  if (effect.is_asynchronous && effect.action == Action::Write) {
    site.flags |= kSiteAsynchronous;
    if (form.effects.back().extent == ptx::Extent::BarrierObject) site.detail = uint32_t(Completion::Phase);
  }
  if (effect.releases()) return {fence_of(effect), site};
  return {site};
}

}  // namespace

std::vector<SiteInfo> sites_of(const ptx::Form& form, const ptx::Effect& effect, uint32_t bytes, bool has_size) {
  if (effect.is_access()) return access_sites(form, effect, bytes);
  switch (effect.action) {
    case Action::Fence: return {fence_of(effect)};
    case Action::Meet: return {{.event = CheckEvent::Collective, .detail = uint32_t(effect.meeting)}};
    case Action::Commit: return {{.event = CheckEvent::Commit, .detail = uint32_t(effect.group)}};
    case Action::Await:
      return {{.event = CheckEvent::Await,
               .flags = flag_if(form.has("read"), kSiteAwaitsReads),
               .detail = uint32_t(effect.group)}};
    case Action::Transfer:
      return {{.event = CheckEvent::Transfer,
               .flags = flag_if(form.has("reduce"), kSiteAtomic),
               .detail = effect.subject ? uint32_t(Completion::Phase) : uint32_t(effect.group)}};
    case Action::ProxyFence: return {{.event = CheckEvent::ProxyFence}};
    case Action::ClusterBarrier:
      return {{.event = effect.only_arrives ? CheckEvent::ClusterArrive : CheckEvent::ClusterWait}};
    case Action::Barrier:
      if (!has_size) return {{.event = CheckEvent::Barrier, .flags = flag_if(effect.is_aligned, kSiteAligned)}};
      return {{.event = CheckEvent::NamedBarrier, .flags = flag_if(effect.only_arrives, kSiteOnlyArrives)}};
    default: return {};
  }
}

bool orders_some_threads(CheckEvent event) {
  return event == CheckEvent::Fence || event == CheckEvent::NamedBarrier || event == CheckEvent::PhaseArrive ||
         event == CheckEvent::ClusterArrive;
}

}  // namespace heddle::check
