// Finds the object that a pointer is meant for, and what a worker must record of a site's accesses to it.
#pragma once

#include "check/grid_checker.h"

namespace heddle::check {

struct Target {
  Object* object = nullptr;
  bool can_race = false;              ///< And so gets stamps.
  bool lacks_stamps = false;          ///< It can race, but its trial keeps none.
  bool is_peers = false;              ///< In the shared memory of another block.
  Footprint* footprint = nullptr;     ///< For the order of streams.
  Trial::Touches* touches = nullptr;  ///< In a trial, for an object that the grid may write.
};

/// The variables in one block's shared memory.
class SharedObjects {
 public:
  SharedObjects(const Grid& grid, uint64_t start, unsigned rank);

  void begin_block(bool is_set);
  uint64_t start() const { return start_; }
  /// Whether an address is in the block's shared memory, or in the usable memory around it.
  bool is_near(uint64_t address) const;
  /// The one that holds the address or, if it is empty, starts there.
  Object* from(uint64_t address) const;
  const std::vector<std::shared_ptr<Object>>& all() const { return objects_; }

 private:
  uint64_t start_, bytes_;
  std::vector<std::shared_ptr<Object>> objects_;  ///< The last is dynamic shared memory.
};

/// One worker's.
class Targets {
 public:
  Targets(Grid& grid, const abi::Worker& worker, unsigned rank, Trial::Share* share);

  /// What the worker's threads are to see. It differs from the grid's in having quiet ranges of its own.
  const abi::Launch& launch() const { return launch_; }
  void begin_block();
  /// After other threads have had the turn, which may have added or freed objects.
  void refresh() {
    if (generation_ != grid_.checker.objects.generation) forget();
  }
  void forget();

  /// It has no object if the origin does not tell.
  [[gnu::always_inline]] const Target& of(uint32_t number, uint64_t origin) {
    Memo& memo = memos_[number & memo_mask_];
    if (memo.site != number || memo.origin != origin) look_up(memo, number, origin);
    return memo.target;
  }
  /// For the object that an access lands in or near. Requires a call of `of` for the site just before.
  const Target& at(uint32_t number, uint64_t address);
  Target of(const CheckSite& site, Object& object);
  Object* object_at(uint64_t address) const;
  /// The block's own or a peer's, if the address is in or near it.
  const SharedObjects* shared_near(uint64_t address) const;

  /// Lets a site's later accesses from this origin go without an event, if there is nothing left to record.
  void open_quiet_range(const CheckSite& site, const Target& target, uint64_t origin);

  SharedObjects shared;
  std::vector<const SharedObjects*> peers;

 private:
  struct Memo {
    uint32_t site = UINT32_MAX;
    uint64_t origin = 0;
    Target target;
    Target landing;  ///< The latest that was found by address.
  };

  void look_up(Memo& memo, uint32_t number, uint64_t origin);

  Grid& grid_;
  Trial::Share* share_;
  uint64_t generation_;
  uint32_t memo_mask_;
  std::vector<Memo> memos_;
  abi::Launch launch_;
  std::vector<uint64_t> variables_;
  Zeros<uint64_t> quiet_ranges_;
  std::vector<uint64_t*> open_in_shared_, open_elsewhere_;
};

inline FootprintKind footprint_kind(const CheckSite& site) {
  if (site.is_strong()) return FootprintKind::Atomic;
  return site.has(abi::kSiteWrites) ? FootprintKind::Write : FootprintKind::Read;
}

}  // namespace heddle::check
