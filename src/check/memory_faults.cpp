// The accesses that are out of bounds, or that bring or take unset values.
#include "check/memory_checker.h"

namespace heddle::check {

using abi::CheckEvent;

uint32_t MemoryChecker::report_faults(const Group& group, uint32_t lanes) {
  Object& object = *group.target.object;
  uint32_t unset = 0;
  for (unsigned lane : Bits(lanes)) {
    FaultyAccess access{group.site, thread(group.event, lane), group.event.operands[0][lane]};
    uint64_t offset = access.address - object.address, origin = group.event.operands[1][lane];
    bool is_inside = offset < object.bytes && group.site.bytes <= object.bytes - offset;
    // An origin that is not an object's start may be another's, moved back so that a slice takes global indices.
    bool is_guess = object.is_shared() ? origin - object.address > object.bytes : origin != object.address;
    Object* other = is_guess && !object.holds(access.address) ? grid_.checker.objects.holding(access.address) : nullptr;
    // The blocks of the device's heap lie too close together for that.
    if (other && (other->storage != Object::Storage::Heap || !object.holds(origin))) {
      unset |= access_object({group.event, group.site, targets_.of(group.site, *other)}, 1U << lane);
    } else if (is_freed(object)) {
      grid_.findings.use_after_free(access, object);
    } else if (!is_inside) {
      grid_.findings.out_of_bounds(access, object);
      keep_bytes(access);
    } else {
      grid_.findings.misaligned(access, object);
      // Only the first part of a vector is seen to be misaligned, but all of it counts as written.
      if (group.site.has(abi::kSiteWrites)) object.initialization.mark(offset, group.site.bytes, true);
    }
  }
  return unset;
}

void MemoryChecker::report_stray(const FaultyAccess& access) {
  constexpr uint64_t kSmallestPage = 4096;
  if (targets_.shared_near(access.address)) return grid_.findings.wild_pointer(access, true);
  if (runtime_page_ && access.address / kSmallestPage == runtime_page_) return;
  switch (grid_.classify(access.address)) {
    case Stray::Runtime: runtime_page_ = access.address / kSmallestPage; break;
    case Stray::Host: return grid_.findings.host_pointer(access);
    case Stray::Nothing: return grid_.findings.wild_pointer(access, false);
  }
}

void MemoryChecker::keep_bytes(const FaultyAccess& access) {
  if (!access.site.has(abi::kSiteWrites) || !grid_.checker.reporter.is_on(Kind::OutOfBounds)) return;
  Object* victim = targets_.object_at(access.address);
  if (!victim || !victim->holds(access.address) || victim->freed_at_tick) return;
  std::byte* place = grid_.bytes_at(access.address);
  overwritten_.push_back({place, {place, place + access.site.bytes}});
}

void MemoryChecker::put_back() {
  for (const Overwritten& each : overwritten_) std::ranges::copy(each.bytes, each.place);
  overwritten_.clear();
}

// Unless it is computed with whole, a value that is partly set counts as set: the rest is padding, or fields that a
// compiler moves with it.
uint32_t MemoryChecker::find_unset(const Group& group, uint32_t lanes) {
  const CheckSite& site = group.site;
  Object& object = *group.target.object;
  if (object.is_shared() && site.has(abi::kSiteInLibrary)) return 0;
  auto is_written_in_trial = [&](uint64_t offset) {
    uint64_t cell = offset >> object.accesses.cell_shift();
    const Trial::Touches* touches = group.target.touches;
    return touches && (touches->written.has_any(cell, 1) || touches->updated.has_any(cell, 1));
  };
  uint32_t unset = 0;
  for (unsigned lane : Bits(lanes)) {
    uint64_t offset = group.event.operands[0][lane] - object.address;
    uint64_t set = object.initialization.count_set(offset, site.bytes);
    if (set == site.bytes || (set > 0 && !site.has(abi::kSiteNeedsAll))) continue;
    if (is_written_in_trial(offset)) {
      if (site.has(abi::kSiteNeedsAll) && site.bytes > 1U << object.accesses.cell_shift()) grid_.require_order();
      continue;
    }
    if (object.storage == Object::Storage::Managed && !object.holds_unset_words(offset, site.bytes)) continue;
    unset |= 1U << lane;
    if (site.event == CheckEvent::Update && !site.has(abi::kSiteNoValue))
      grid_.findings.undefined_value(site, site, thread(group.event, lane), &object);
  }
  if (unset && !grid_.trial) grid_.unset_sources[group.event.site] = object.shared_from_this();
  return unset;
}

void MemoryChecker::store_tainted(const Group& group, uint32_t lanes) {
  const CheckSite& site = group.site;
  Object& object = *group.target.object;
  if (object.is_shared() && site.has(abi::kSiteInLibrary)) return;
  for (unsigned lane : Bits(lanes)) {
    auto taint = uint32_t(group.event.operands[2][lane] >> 32);
    if (taint & abi::kComputedTaint || site.event == CheckEvent::Update) {
      report_taint(taint, site, thread(group.event, lane));
    } else {
      if (!object.is_shared()) grid_.require_order();
      object.initialization.mark(group.event.operands[0][lane] - object.address, site.bytes, false);
    }
  }
}

void MemoryChecker::report_taint(uint32_t taint, const CheckSite& use, ThreadId by) {
  if (taint & abi::kProductTaint) {
    const CheckSite* product = by_.in_flight.unawaited_product(by.thread / 32, taint & (abi::kProductTaint - 1));
    if (product) grid_.findings.early_sums(*product, use, by);
    return;
  }
  uint32_t source = (taint & ~abi::kComputedTaint) - 1;
  if (source >= grid_.module.sites.size()) return;  // A library's shuffle met one of the user's.
  grid_.require_order();
  grid_.findings.undefined_value(grid_.module.sites[source], use, by, grid_.unset_sources[source].get());
}

void MemoryChecker::unset_use(const abi::WarpEvent& event, const CheckSite& site) {
  for (unsigned lane : Bits(event.mask)) report_taint(event.operands[0][lane], site, thread(event, lane));
}

}  // namespace heddle::check
