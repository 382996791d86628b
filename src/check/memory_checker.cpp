#include "check/memory_checker.h"

#include <bit>

namespace heddle::check {
namespace {

using abi::CheckEvent;
using Storage = Object::Storage;

/// The workspace has this much usable memory on each side of a block's shared memory.
constexpr uint64_t kSharedSlack = 4096;

HEDDLE_FOR_EACH_ISA uint32_t lanes_with_origin(const abi::WarpEvent& event, uint64_t origin) {
  return HEDDLE_LANES_WHERE(HEDDLE_LANES(event.operands[1]) == origin);
}

bool is_freed(const Object& object, const Work& work) {
  return object.freed_at_tick && object.freed_at_tick <= work.tick;
}

}  // namespace

MemoryChecker::MemoryChecker(Grid& grid, BlockOrder& order, const abi::Worker& worker)
    : grid_(grid),
      order_(order),
      races_(grid, order),
      shared_start_(reinterpret_cast<uint64_t>(worker.shared) - grid.launch.memory_offset) {
  for (auto [index, offset] : grid.kernel.shared_layout) {
    const ptx::Variable& variable = grid.declarations.shared_variables[index];
    if (variable.linkage == ptx::Linkage::Extern) continue;
    shared_objects_.push_back(std::make_shared<Object>(Storage::Shared, shared_start_ + offset, variable.size, false));
    shared_objects_.back()->name = variable_name(variable.name);
  }
  shared_objects_.push_back(std::make_shared<Object>(Storage::DynamicShared,
                                                     shared_start_ + grid.kernel.static_shared_bytes,
                                                     grid.launch.dynamic_shared_bytes, false));
}

void MemoryChecker::begin_block(uint64_t index) {
  block_ = index;
  races_.begin_block(index);
  for (const auto& object : shared_objects_)
    object->initialization.mark_all(!grid_.checker.reporter.is_on(Kind::Uninitialized));
}

bool MemoryChecker::is_near_shared_memory(uint64_t address) const {
  return address - (shared_start_ - kSharedSlack) < grid_.launch.shared_stride + 2 * kSharedSlack;
}

Object* MemoryChecker::shared_object_from(uint64_t origin) const {
  for (const auto& object : shared_objects_)
    if (object->holds(origin) || object->address == origin) return object.get();
  return nullptr;
}

Object* MemoryChecker::object_at(uint64_t address) const {
  return is_near_shared_memory(address) ? shared_object_from(address) : grid_.checker.objects.nearest(address);
}

const Target& MemoryChecker::target_of(CheckSite& site, uint64_t origin) {
  ObjectTable& objects = grid_.checker.objects;
  if (site.generation == objects.generation && site.origin == origin) return site.target;
  Object* object = object_at(origin);
  // Shared variables have no gaps, so a pointer to the start of one may be meant as the end of another.
  if (object && object->is_shared() && origin == object->address && !site.has(abi::kSiteNamedOrigin)) object = nullptr;
  site.generation = objects.generation;
  site.origin = origin;
  return site.target = object ? grid_.target_for(site, *object) : Target();
}

uint32_t MemoryChecker::access(const abi::WarpEvent& event, CheckSite& site, bool is_whole_warp) {
  uint32_t unset = 0;
  for (uint32_t rest = event.mask; rest;) {
    uint64_t origin = event.operands[1][first_lane(rest)];
    uint32_t lanes = site.has(abi::kSiteUniformOrigin) ? rest : rest & lanes_with_origin(event, origin);
    rest &= ~lanes;
    const Target& target = target_of(site, origin);
    unset |= target.object ? access_object({event, site, target, is_whole_warp}, lanes)
                           : access_by_address(event, site, lanes);
  }
  if (site.has(abi::kSiteMayBeQuiet)) open_quiet_range(site);
  return unset;
}

void MemoryChecker::open_quiet_range(const CheckSite& site) {
  const Target& target = site.target;
  const Object* object = target.object;
  if (!object || target.can_race || target.footprint || !object->initialization.is_complete() || object->freed_at_tick)
    return;
  uint64_t start = site.origin - object->address;
  if (start >= object->bytes || object->bytes - start < site.bytes || site.origin % site.alignment != 0) return;
  uint64_t* range = &grid_.quiet_ranges[site.detail];
  if (!*range) (object->is_shared() ? shared_quiet_ranges_ : grid_.checker.quiet_ranges).push_back(range);
  *range = object->bytes - start - site.bytes + 1;
}

void MemoryChecker::close_shared_quiet_ranges() {
  for (uint64_t* range : shared_quiet_ranges_) *range = 0;
  shared_quiet_ranges_.clear();
}

uint32_t MemoryChecker::access_by_address(const abi::WarpEvent& event, CheckSite& site, uint32_t lanes) {
  uint32_t unset = 0;
  while (lanes) {
    unsigned first = first_lane(lanes);
    uint64_t address = event.operands[0][first];
    Object* object = object_at(address);
    uint32_t together = 1U << first;
    if (object) {
      for (unsigned lane : Bits(lanes)) together |= uint32_t(object->holds(event.operands[0][lane])) << lane;
      unset |= access_object({event, site, grid_.target_for(site, *object), false}, together);
    } else {
      report_stray({site, thread(event, first), address});
    }
    lanes &= ~together;
  }
  return unset;
}

HEDDLE_FOR_EACH_ISA uint32_t MemoryChecker::access_object(const Group& group, uint32_t lanes) {
  const abi::WarpEvent& event = group.event;
  CheckSite& site = group.site;
  const Target& target = group.target;
  Object& object = *target.object;
  const uint64_t* addresses = event.operands[0];
  const uint64_t bytes = site.bytes;

  // The sign bit shows an offset below 0 or above the last, and so does a misaligned address's when it is negated.
  LaneValues offsets = HEDDLE_LANES(addresses) - object.address;
  LaneValues signs = offsets | (object.bytes - bytes - offsets) | -(HEDDLE_LANES(addresses) & (site.alignment - 1));
  uint32_t faulty = is_freed(object, *grid_.submission.work) ? lanes : lanes & HEDDLE_LANES_WHERE(signs >> 63 != 0);
  uint32_t unset = faulty ? report_faults(group, faulty) : 0;
  lanes &= ~faulty;

  Initialization& initialization = object.initialization;
  bool is_store = site.event == CheckEvent::Store, has_unset = !initialization.is_complete();
  if (site.event == CheckEvent::Update && has_unset) find_unset(group, lanes);
  if (site.is_strong() && site.has(abi::kSiteWrites)) release(group, lanes);

  if (target.can_race || target.footprint || has_unset) {
    // Bit i says how the address of lane i + 1 follows from that of lane i.
    LaneValues steps = __builtin_shufflevector(offsets, offsets, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
                                               17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 31) -
                       offsets;
    uint32_t pairs = lanes & lanes >> 1;
    uint32_t consecutive = std::has_single_bit(bytes) ? pairs & HEDDLE_LANES_WHERE(steps == bytes) : 0;
    uint32_t same = pairs & HEDDLE_LANES_WHERE(steps == 0);
    RaceDetector::EventAccesses races(races_, event, site, object, group.is_whole_warp);
    for (uint32_t rest = lanes; rest;) {
      unsigned lane = first_lane(rest);
      bool is_same = same >> lane & 1;
      unsigned count = 1 + std::countr_one((is_same ? same : consecutive) >> lane);
      uint32_t run = UINT32_MAX >> (32 - count) << lane;
      rest &= ~run;
      uint64_t offset = addresses[lane] - object.address, run_bytes = is_same ? bytes : count * bytes;
      if (target.can_race) is_same ? races.add_same(lane, count, offset) : races.add_run(lane, count, offset);
      if (target.footprint) target.footprint->add(offset, run_bytes);
      if (!has_unset) continue;
      if (site.has(abi::kSiteWrites)) {
        initialization.mark(offset, run_bytes, true);
      } else if (initialization.count_set(offset, run_bytes) != run_bytes) {
        unset |= find_unset(group, run);
      }
    }
  }
  if (is_store || site.event == CheckEvent::Update) {
    if (uint32_t tainted = lanes & HEDDLE_LANES_WHERE(HEDDLE_LANES(event.operands[2]) >> 32 != 0))
      store_tainted(group, tainted);
  }
  return unset;
}

uint32_t MemoryChecker::report_faults(const Group& group, uint32_t lanes) {
  Object& object = *group.target.object;
  uint32_t unset = 0;
  for (unsigned lane : Bits(lanes)) {
    FaultyAccess access{group.site, thread(group.event, lane), group.event.operands[0][lane]};
    uint64_t offset = access.address - object.address;
    bool is_inside = offset < object.bytes && group.site.bytes <= object.bytes - offset;
    // An origin that is outside every object is only a guess, and a better one is where the access lands.
    bool is_guess = group.event.operands[1][lane] - object.address > object.bytes;
    if (Object* other =
            is_guess && !object.holds(access.address) ? grid_.checker.objects.holding(access.address) : nullptr) {
      unset |= access_object({group.event, group.site, grid_.target_for(group.site, *other), false}, 1U << lane);
    } else if (is_freed(object, *grid_.submission.work)) {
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
  if (is_near_shared_memory(access.address)) return grid_.findings.wild_pointer(access, true);
  switch (grid_.classify(access.address)) {
    case Stray::Runtime: break;
    case Stray::Host: return grid_.findings.host_pointer(access);
    case Stray::Nothing: return grid_.findings.wild_pointer(access, false);
  }
}

void MemoryChecker::keep_bytes(const FaultyAccess& access) {
  if (!access.site.has(abi::kSiteWrites) || !grid_.checker.reporter.is_on(Kind::OutOfBounds)) return;
  Object* victim = object_at(access.address);
  if (!victim || !victim->holds(access.address) || victim->freed_at_tick) return;
  std::byte* place = grid_.bytes_at(access.address);
  overwritten_.push_back({place, {place, place + access.site.bytes}});
}

void MemoryChecker::put_back() {
  for (const Overwritten& each : overwritten_) std::ranges::copy(each.bytes, each.place);
  overwritten_.clear();
}

// A value that is partly set counts as set: the rest is padding, or fields that a compiler moves with it.
uint32_t MemoryChecker::find_unset(const Group& group, uint32_t lanes) {
  const CheckSite& site = group.site;
  Object& object = *group.target.object;
  if (object.is_shared() && site.has(abi::kSiteInLibrary)) return 0;
  uint32_t unset = 0;
  for (unsigned lane : Bits(lanes)) {
    uint64_t address = group.event.operands[0][lane], offset = address - object.address;
    if (object.initialization.count_set(offset, site.bytes) != 0) continue;
    if (object.storage == Storage::Managed) {
      const auto* words = reinterpret_cast<const uint32_t*>(grid_.bytes_at(address & ~uint64_t{3}));
      if (!std::all_of(words, words + (site.bytes + 3) / 4, [](uint32_t word) { return word == kUnsetWord; })) {
        object.initialization.mark(offset, site.bytes, true);
        continue;
      }
    }
    unset |= 1U << lane;
    if (site.event == CheckEvent::Update && !site.has(abi::kSiteNoValue))
      grid_.findings.undefined_value(site, site, thread(group.event, lane), &object);
  }
  if (unset) grid_.unset_sources[group.event.site] = object.shared_from_this();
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
      object.initialization.mark(group.event.operands[0][lane] - object.address, site.bytes, false);
    }
  }
}

void MemoryChecker::report_taint(uint32_t taint, const CheckSite& use, ThreadId by) {
  uint32_t source = (taint & ~abi::kComputedTaint) - 1;
  if (source >= grid_.module.sites.size()) return;  // A library's shuffle met one of the user's.
  grid_.findings.undefined_value(grid_.module.sites[source], use, by, grid_.unset_sources[source].get());
}

void MemoryChecker::unset_use(const abi::WarpEvent& event, const CheckSite& site) {
  for (unsigned lane : Bits(event.mask)) report_taint(event.operands[0][lane], site, thread(event, lane));
}

void MemoryChecker::release(const Group& group, uint32_t lanes) {
  bool is_shared = group.target.object->is_shared(), is_block_scoped = group.site.has(abi::kSiteBlockScope);
  grid_.has_block_scoped_updates |= is_block_scoped && !is_shared;
  if (!order_.has_fenced(group.event.warp)) return;
  for (unsigned lane : Bits(lanes))
    order_.release(group.event.warp, group.event.operands[0][lane], is_shared || is_block_scoped);
}

void MemoryChecker::observe(const abi::WarpEvent& event, CheckSite& site) {
  for (unsigned lane : Bits(event.mask)) {
    uint64_t address = event.operands[0][lane];
    Object* object = target_of(site, event.operands[1][lane]).object;
    if (!object || !object->holds(address)) object = object_at(address);
    if (!object || !object->holds(address) || !object->holds(address + site.bytes - 1)) continue;
    races_.observe(event, lane, site, *object);
    if (grid_.facts.has_fences)
      order_.acquire(event.warp, address, object->is_shared() || site.has(abi::kSiteBlockScope));
    if (object->is_host_visible()) ++grid_.progress;  // The host may take as long as it likes.
  }
}

void MemoryChecker::unseen_store(const abi::WarpEvent& event) {
  for (unsigned lane : Bits(event.mask)) {
    uint64_t origin = event.operands[0][lane];
    auto mark = [](Object* object) {
      if (object && !object->initialization.is_complete()) object->initialization.mark_all(true);
    };
    if (origin) mark(object_at(origin));
    for (size_t i = 0; !origin && i < shared_objects_.size(); ++i) mark(shared_objects_[i].get());
  }
}

void MemoryChecker::local_fault(const abi::WarpEvent& event, const CheckSite& site) {
  for (unsigned lane : Bits(event.mask))
    grid_.findings.local_fault({site, thread(event, lane), event.operands[0][lane]}, event.operands[1][lane]);
}

void MemoryChecker::allocate(const abi::WarpEvent& event, const CheckSite& site) {
  for (unsigned lane : Bits(event.mask)) {
    if (!event.operands[0][lane]) continue;
    bool is_set = !grid_.checker.reporter.is_on(Kind::Uninitialized);
    grid_.checker.objects.add(Storage::Heap, event.operands[0][lane], event.operands[1][lane], is_set).allocated_at =
        site.place;
  }
}

uint32_t MemoryChecker::free(const abi::WarpEvent& event, const CheckSite& site) {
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
