#include "check/model/effect_sites.h"

namespace heddle::check {
namespace {

using namespace abi;
using ptx::Action;

uint32_t flag_if(bool holds, SiteFlags flag) { return holds ? uint32_t{flag} : 0; }

SiteInfo fence_of(const ptx::Effect& effect) {
  return {.event = CheckEvent::Fence, .flags = flag_if(effect.is_block_scoped, kSiteBlockScope)};
}

std::vector<SiteInfo> access_sites(const ptx::Effect& effect, uint32_t bytes) {
  if (effect.space == ptx::StateSpace::Parameter || effect.space == ptx::StateSpace::Local) return {};
  if (effect.extent == ptx::Extent::Matrix) {
    if (!effect.writes()) return {};
    return {{.event = CheckEvent::UnseenStore, .flags = kSiteWrites, .bytes = 1}};
  }
  bool is_atomic = effect.order != ptx::MemoryOrder::Plain;
  SiteInfo site{.event = effect.action == Action::Read    ? CheckEvent::Load
                         : effect.action == Action::Write ? CheckEvent::Store
                                                          : CheckEvent::Update,
                .flags = flag_if(effect.writes(), kSiteWrites) | flag_if(is_atomic, kSiteAtomic) |
                         flag_if(is_atomic && effect.is_block_scoped, kSiteBlockScope) |
                         flag_if(!is_atomic && effect.is_strong(), kSiteVolatile) |
                         flag_if(effect.ignores_old, kSiteNoValue) |
                         flag_if(effect.space == ptx::StateSpace::Constant, kSiteConstant),
                .bytes = bytes,
                .alignment = bytes};
  if (effect.releases()) return {fence_of(effect), site};
  return {site};
}

}  // namespace

std::vector<SiteInfo> sites_of(const ptx::Effect& effect, uint32_t bytes, bool has_size) {
  if (effect.is_access()) return access_sites(effect, bytes);
  switch (effect.action) {
    case Action::Fence: return {fence_of(effect)};
    case Action::Meet: return {{.event = CheckEvent::Collective, .detail = uint32_t(effect.meeting)}};
    case Action::Barrier:
      if (!has_size) return {{.event = CheckEvent::Barrier, .flags = flag_if(effect.is_aligned, kSiteAligned)}};
      return {{.event = CheckEvent::NamedBarrier, .flags = flag_if(effect.only_arrives, kSiteOnlyArrives)}};
    default: return {};
  }
}

}  // namespace heddle::check
