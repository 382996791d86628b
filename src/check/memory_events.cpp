// What a thread does to memory beyond reading and writing it: signals, and the device's heap.
#include "check/memory_checker.h"

namespace heddle::check {
namespace {

using Storage = Object::Storage;

Signal signal_of(const CheckSite& site, const Object& object) {
  return {object.is_shared() || site.has(abi::kSiteBlockScope), site.has(abi::kSiteRelaxed),
          site.has(abi::kSiteTakesLock), site.has(abi::kSiteFreesLock)};
}

}  // namespace

void MemoryChecker::release(const Group& group, uint32_t lanes) {
  const Object& object = *group.target.object;
  if ((group.site.has(abi::kSiteBlockScope) && !object.is_shared()) ||
      (group.site.has(abi::kSiteVolatile) && !grid_.facts.has_fences)) {
    if (!object.is_shared()) grid_.require_order();
    by_.order.grid.has_odd_updates = true;
  }
  if (!by_.order.has_knowledge()) return;
  for (unsigned lane : Bits(lanes))
    by_.order.release(group.event.warp, group.event.operands[0][lane], signal_of(group.site, object));
}

void MemoryChecker::observe(const abi::WarpEvent& event, const CheckSite& site) {
  for (unsigned lane : Bits(event.mask)) {
    uint64_t address = event.operands[0][lane];
    Object* object = targets_.of(event.site, event.operands[1][lane]).object;
    if (!object || !object->holds(address)) object = targets_.at(event.site, address).object;
    if (!object || !object->is_shared()) grid_.require_order();  // The value depends on the order of blocks.
    if (!object || !object->holds(address) || !object->holds(address + site.bytes - 1)) continue;
    RaceDetector(by_, event, site, *object).observe(lane, address - object->address);
    if (grid_.facts.has_fences && (!site.has(abi::kSiteTakesLock) || event.operands[2][lane]))
      by_.order.acquire(event.warp, address, signal_of(site, *object));
    if (object->is_host_visible()) ++grid_.progress;  // The host may take as long as it likes.
  }
}

void MemoryChecker::unseen_store(const abi::WarpEvent& event) {
  grid_.require_order();
  for (unsigned lane : Bits(event.mask)) {
    uint64_t origin = event.operands[0][lane];
    auto mark = [](Object* object) {
      if (object && !object->initialization.is_complete()) object->initialization.mark_all(true);
    };
    if (origin) mark(targets_.object_at(origin));
    for (size_t i = 0; !origin && i < targets_.shared.all().size(); ++i) mark(targets_.shared.all()[i].get());
  }
}

void MemoryChecker::allocate(const abi::WarpEvent& event, const CheckSite& site) {
  for (unsigned lane : Bits(event.mask)) {
    if (!event.operands[0][lane]) continue;
    bool is_set = !grid_.checker.reporter.is_on(Kind::Uninitialized);
    grid_.checker.objects.add(Storage::Heap, event.operands[0][lane], event.operands[1][lane], is_set).allocated_at =
        site.place;
  }
  targets_.refresh();
}

uint32_t MemoryChecker::free(const abi::WarpEvent& event, const CheckSite& site) {
  grid_.require_order();
  uint32_t valid = event.mask;
  for (unsigned lane : Bits(event.mask)) {
    uint64_t address = event.operands[0][lane];
    if (!address) continue;
    Object* block = grid_.checker.objects.nearest(address);
    if (block && (block->address != address || block->storage != Storage::Heap)) block = nullptr;
    if (block && !block->freed_at_tick) {
      block->freed_at_tick = 1;
      block->freed_at = site.place;
      block->drop_records();
    } else {
      grid_.findings.bad_free({site, thread(event, lane), address}, block);
      valid &= ~(1U << lane);
    }
  }
  return valid;
}

}  // namespace heddle::check
