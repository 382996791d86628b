// Judges a block's accesses against the objects that their pointers came from.
#pragma once

#include "check/race_detector.h"
#include "check/targets.h"

namespace heddle::check {

class MemoryChecker {
 public:
  MemoryChecker(const Accessor& by, Targets& targets) : by_(by), grid_(by.grid), targets_(targets) {}

  // memory_checker.cpp, where most of a checked kernel's time goes.
  /// A load, a store or an update. Gives the lanes that load unset bytes.
  [[gnu::always_inline]] uint32_t access(const abi::WarpEvent& event, const CheckSite& site) {
    if (!site.has(abi::kSiteUniformOrigin)) return access_by_origin(event, site);
    return access_from(event, site, event.operands[1][first_lane(event.mask)], event.mask);
  }
  /// The event has one lane, with the range's start.
  void access_range(const abi::WarpEvent& event, uint64_t bytes);

  // memory_events.cpp
  void observe(const abi::WarpEvent& event, const CheckSite& site);
  void unseen_store(const abi::WarpEvent& event);
  void unset_use(const abi::WarpEvent& event, const CheckSite& site);
  void allocate(const abi::WarpEvent& event, const CheckSite& site);
  /// Gives the lanes whose pointers may be freed.
  uint32_t free(const abi::WarpEvent& event, const CheckSite& site);

  /// A faulty store is made, since leaving it out would cost every store a branch. Putting the bytes back keeps it from
  /// causing other findings.
  void undo_faulty_stores() {
    if (!overwritten_.empty()) put_back();
  }

 private:
  struct Overwritten {
    std::byte* place;
    std::vector<std::byte> bytes;
  };

  /// An event, some of whose lanes are meant for one object.
  struct Group {
    const abi::WarpEvent& event;
    const CheckSite& site;
    const Target& target;
  };

  [[gnu::always_inline]] uint32_t access_from(const abi::WarpEvent& event, const CheckSite& site, uint64_t origin,
                                              uint32_t lanes) {
    const Target& target = targets_.of(event.site, origin);
    if (!target.object) return access_by_address(event, site, lanes);
    if (site.has(abi::kSiteMayBeQuiet)) targets_.open_quiet_range(site, target, origin);
    return access_object({event, site, target}, lanes);
  }
  uint32_t access_by_origin(const abi::WarpEvent& event, const CheckSite& site);
  uint32_t access_by_address(const abi::WarpEvent& event, const CheckSite& site, uint32_t lanes);
  uint32_t access_object(const Group& group, uint32_t lanes);
  HEDDLE_FOR_EACH_ISA uint32_t access_runs(const Group& group, uint32_t lanes);
  /// Notes for the trial the bytes of `lanes` lanes from `lane` on, which have consecutive addresses or the same.
  inline void touch(const Group& group, unsigned lane, unsigned lanes, bool is_same, uint64_t offset, uint64_t bytes);
  void fit(const Group& group, uint64_t offset, uint64_t bytes);

  // memory_faults.cpp
  uint32_t report_faults(const Group& group, uint32_t lanes);
  void report_stray(const FaultyAccess& access);
  void keep_bytes(const FaultyAccess& access);
  void put_back();
  uint32_t find_unset(const Group& group, uint32_t lanes);
  void store_tainted(const Group& group, uint32_t lanes);
  void report_taint(uint32_t taint, const CheckSite& use, ThreadId by);

  void release(const Group& group, uint32_t lanes);
  ThreadId thread(const abi::WarpEvent& event, unsigned lane) const {
    return {by_.order.block, 32 * event.warp + lane};
  }
  bool is_freed(const Object& object) const {
    return object.freed_at_tick && object.freed_at_tick <= grid_.submission.work->tick;
  }

  const Accessor& by_;
  Grid& grid_;
  Targets& targets_;
  std::vector<Overwritten> overwritten_;
  uint64_t runtime_page_ = 0;  ///< The latest that was found to be the runtime's own, such as local memory.
};

}  // namespace heddle::check
