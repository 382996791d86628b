// Judges a block's accesses against the objects that their pointers came from.
#pragma once

#include "check/race_detector.h"

namespace heddle::check {

class MemoryChecker {
 public:
  MemoryChecker(Grid& grid, BlockOrder& order, const abi::Worker& worker);

  void begin_block(uint64_t index);

  /// A load, a store or an update. Gives the lanes that load unset bytes.
  uint32_t access(const abi::WarpEvent& event, CheckSite& site, bool is_whole_warp);

  void observe(const abi::WarpEvent& event, CheckSite& site);
  void unseen_store(const abi::WarpEvent& event);
  void local_fault(const abi::WarpEvent& event, const CheckSite& site);
  void unset_use(const abi::WarpEvent& event, const CheckSite& site);
  void allocate(const abi::WarpEvent& event, const CheckSite& site);
  /// Gives the lanes whose pointers may be freed.
  uint32_t free(const abi::WarpEvent& event, const CheckSite& site);

  /// The next block has shared memory of its own to fill.
  void close_shared_quiet_ranges();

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

  /// Some lanes of an event, whose accesses are meant for one object.
  struct Group {
    const abi::WarpEvent& event;
    CheckSite& site;
    const Target& target;
    bool is_whole_warp;
  };

  const Target& target_of(CheckSite& site, uint64_t origin);
  Object* object_at(uint64_t address) const;
  Object* shared_object_from(uint64_t origin) const;
  bool is_near_shared_memory(uint64_t address) const;

  HEDDLE_FOR_EACH_ISA uint32_t access_object(const Group& group, uint32_t lanes);
  void open_quiet_range(const CheckSite& site);
  uint32_t access_by_address(const abi::WarpEvent& event, CheckSite& site, uint32_t lanes);
  uint32_t report_faults(const Group& group, uint32_t lanes);
  void report_stray(const FaultyAccess& access);
  void keep_bytes(const FaultyAccess& access);
  void put_back();

  uint32_t find_unset(const Group& group, uint32_t lanes);
  void store_tainted(const Group& group, uint32_t lanes);
  void report_taint(uint32_t taint, const CheckSite& use, ThreadId by);
  void release(const Group& group, uint32_t lanes);

  ThreadId thread(const abi::WarpEvent& event, unsigned lane) const { return {block_, 32 * event.warp + lane}; }

  Grid& grid_;
  BlockOrder& order_;
  RaceDetector races_;
  const uint64_t shared_start_;
  std::vector<std::shared_ptr<Object>> shared_objects_;  ///< The last is dynamic shared memory.
  uint64_t block_ = 0;
  std::vector<Overwritten> overwritten_;
  std::vector<uint64_t*> shared_quiet_ranges_;
};

}  // namespace heddle::check
