#include "check/memory_checker.h"

#include <bit>

namespace heddle::check {
namespace {

using abi::CheckEvent;

HEDDLE_FOR_EACH_ISA uint32_t lanes_with_origin(const abi::WarpEvent& event, uint64_t origin) {
  return HEDDLE_LANES_WHERE(HEDDLE_LANES(event.operands[1]) == origin);
}

HEDDLE_FOR_EACH_ISA uint32_t lanes_within(const abi::WarpEvent& event, const Object& object) {
  return HEDDLE_LANES_WHERE(HEDDLE_LANES(event.operands[0]) - object.address < object.bytes);
}

/// Sets of lanes. In the last two, bit i says how the address of lane i + 1 follows from that of lane i.
struct Layout {
  uint32_t faulty, consecutive, same;
};

[[gnu::always_inline]] inline Layout lay_out(const uint64_t* addresses, uint32_t lanes, const CheckSite& site,
                                             const Object& object, bool is_freed) {
  static constexpr LaneValues kLanes = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  if (is_freed) return {lanes, 0, 0};
  const uint64_t bytes = site.bytes, misalignment = site.alignment - 1;
  const bool is_power_of_two = (bytes & (bytes - 1)) == 0;

  // Most accesses are one sound run. Nothing that follows then has to wait for a vector's result.
  unsigned first = first_lane(lanes);
  uint64_t start = addresses[first], offset = start - object.address,
           span = (32 - std::countl_zero(lanes) - first) * bytes;
  if (is_power_of_two && ((start | bytes) & misalignment) == 0 && offset < object.bytes &&
      span <= object.bytes - offset &&
      (lanes &
       HEDDLE_LANES_WHERE(HEDDLE_LANES(addresses) - (kLanes << std::countr_zero(bytes)) != start - first * bytes)) == 0)
    return {0, lanes & lanes >> 1, 0};

  // The sign bit shows an offset below 0 or above the last, and so does a misaligned address's when it is negated.
  LaneValues offsets = HEDDLE_LANES(addresses) - object.address;
  LaneValues signs = offsets | (object.bytes - bytes - offsets) | -(HEDDLE_LANES(addresses) & misalignment);
  uint32_t faulty = lanes & HEDDLE_LANES_WHERE(signs >> 63 != 0), sound = lanes & ~faulty, pairs = sound & sound >> 1;
  LaneValues steps = __builtin_shufflevector(offsets, offsets, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
                                             17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 31) -
                     offsets;
  return {faulty, is_power_of_two ? pairs & HEDDLE_LANES_WHERE(steps == bytes) : 0,
          pairs & HEDDLE_LANES_WHERE(steps == 0)};
}

}  // namespace

uint32_t MemoryChecker::access_by_origin(const abi::WarpEvent& event, const CheckSite& site) {
  uint32_t unset = 0;
  for (uint32_t rest = event.mask; rest;) {
    uint64_t origin = event.operands[1][first_lane(rest)];
    uint32_t lanes = rest & lanes_with_origin(event, origin);
    rest &= ~lanes;
    unset |= access_from(event, site, origin, lanes);
  }
  return unset;
}

uint32_t MemoryChecker::access_by_address(const abi::WarpEvent& event, const CheckSite& site, uint32_t lanes) {
  uint32_t unset = 0;
  while (lanes) {
    unsigned first = first_lane(lanes);
    uint64_t address = event.operands[0][first];
    const Target& target = targets_.at(event.site, address);
    uint32_t together = 1U << first;
    if (target.object) {
      together |= lanes & lanes_within(event, *target.object);
      unset |= access_object({event, site, target}, together);
    } else {
      report_stray({site, thread(event, first), address});
    }
    lanes &= ~together;
  }
  return unset;
}

void MemoryChecker::fit(const Group& group, uint64_t offset, uint64_t bytes) {
  if (group.target.touches) grid_.trial->fail_to_fit(*group.target.object, offset, bytes);
  group.target.object->accesses.fit(offset, bytes);
}

[[gnu::always_inline]] inline void MemoryChecker::touch(const Group& group, unsigned lane, unsigned lanes, bool is_same,
                                                        uint64_t offset, uint64_t bytes) {
  const Target& target = group.target;
  Trial::Touches& touches = *target.touches;
  unsigned shift = target.object->accesses.cell_shift();
  const Trial::Run run{by_.order.block, offset >> shift, bytes >> shift, 32 * group.event.warp + lane, lanes};
  auto meets = [&](const Footprint& cells) { return target.lacks_stamps && cells.has_any(run.first, run.cells); };
  if (meets(touches.written)) grid_.trial->fail_for_stamps();
  if (!group.site.has(abi::kSiteWrites)) {
    if (meets(touches.updated)) grid_.trial->fail_for_stamps();
    bool is_sole = target.lacks_stamps && !is_same && !group.site.has(abi::kSiteAsynchronous) && !meets(touches.read);
    touches.sole_read = is_sole ? run : Trial::Run();
    touches.read.add(run.first, run.cells);
    return;
  }
  bool is_atomic = group.site.has(abi::kSiteAtomic);
  if (is_atomic ? meets(touches.read)
                : (is_same && target.lacks_stamps) || meets(touches.updated) ||
                      (run != touches.sole_read && meets(touches.read)))
    grid_.trial->fail_for_stamps();
  if ((group.site.is_strong() ? touches.updated : touches.written).add(run.first, run.cells))
    grid_.trial->save(*target.object, run.first, run.cells);
}

void MemoryChecker::access_range(const abi::WarpEvent& event, uint64_t bytes) {
  const CheckSite& site = grid_.module.sites[event.site];
  unsigned lane = first_lane(event.mask);
  FaultyAccess access{site, thread(event, lane), event.operands[0][lane]};
  targets_.of(event.site, 0);
  const Target& target = targets_.at(event.site, access.address);
  if (!target.object) return report_stray(access);
  Object& object = *target.object;
  if (is_freed(object)) return grid_.findings.use_after_free(access, object);
  uint64_t offset = access.address - object.address;
  if (offset >= object.bytes || bytes > object.bytes - offset) {
    grid_.findings.range_out_of_bounds(access, bytes, object);
    if (offset >= object.bytes) return;
    bytes = object.bytes - offset;
  }
  bool is_copy = abi::Completion(site.detail) != abi::Completion::ProductGroup;
  if (target.is_peers || (object.is_shared() && is_copy)) by_.cluster.visit(by_.rank, access, object);
  if ((target.can_race || target.touches) && !object.accesses.fits(offset, bytes))
    fit({event, site, target}, offset, bytes);
  if (target.touches) touch({event, site, target}, lane, 1, false, offset, bytes);
  if (target.can_race) RaceDetector(by_, event, site, object).add_lane(lane, offset, bytes);
  if (target.footprint) target.footprint->add(offset, bytes);
  if (site.has(abi::kSiteWrites) && !target.touches) object.initialization.mark(offset, bytes, true);
}

HEDDLE_FOR_EACH_ISA uint32_t MemoryChecker::access_runs(const Group& group, uint32_t lanes) {
  const abi::WarpEvent& event = group.event;
  const CheckSite& site = group.site;
  const Target target = group.target;
  Object& object = *target.object;
  const uint64_t* addresses = event.operands[0];
  const uint64_t bytes = site.bytes;

  const auto [faulty, consecutive, same] = lay_out(addresses, lanes, site, object, is_freed(object));
  uint32_t unset = faulty ? report_faults(group, faulty) : 0;
  lanes &= ~faulty;

  Initialization& initialization = object.initialization;
  const bool writes = site.has(abi::kSiteWrites), has_unset = !initialization.is_complete();
  if (site.event == CheckEvent::Update && has_unset) find_unset(group, lanes);
  if (site.is_strong() && writes) release(group, lanes);
  if (target.is_peers && lanes)
    by_.cluster.visit(by_.rank, {site, thread(event, first_lane(lanes)), addresses[first_lane(lanes)]}, object);

  bool has_cells = target.can_race || target.touches;
  // A tile with padding is never wholly set, and is often read by columns.
  if (has_unset && !writes && !has_cells && !target.footprint && !consecutive && !faulty &&
      initialization.are_all_set(addresses, object.address, lanes, bytes))
    return 0;

  RaceDetector races(by_, event, site, object);
  for (uint32_t rest = has_cells || target.footprint || has_unset ? lanes : 0; rest;) {
    unsigned lane = first_lane(rest);
    bool is_same = same >> lane & 1;
    unsigned count = 1 + std::countr_one((is_same ? same : consecutive) >> lane);
    uint32_t run = UINT32_MAX >> (32 - count) << lane;
    rest &= ~run;
    uint64_t offset = addresses[lane] - object.address, run_bytes = is_same ? bytes : count * bytes;
    if (has_cells && !object.accesses.fits(offset, bytes)) fit(group, offset, bytes);
    if (target.touches) touch(group, lane, count, is_same, offset, run_bytes);
    if (target.can_race)
      is_same ? races.add_same(lane, count, offset, bytes) : races.add_run(lane, count, offset, bytes);
    if (target.footprint) target.footprint->add(offset, run_bytes);
    if (!has_unset) continue;
    if (!writes && initialization.count_set(offset, run_bytes) != run_bytes) unset |= find_unset(group, run);
    if (writes && !target.touches) initialization.mark(offset, run_bytes, true);  // A trial marks them at its end.
  }
  if (uint32_t tainted = writes ? lanes & HEDDLE_LANES_WHERE(HEDDLE_LANES(event.operands[2]) >> 32 != 0) : 0)
    store_tainted(group, tainted);
  return unset;
}

uint32_t MemoryChecker::access_object(const Group& group, uint32_t lanes) { return access_runs(group, lanes); }

}  // namespace heddle::check
