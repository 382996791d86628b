// Gathers what a grid's threads do wrong, so that one bug gives one finding however many threads hit it.
#pragma once

#include <bitset>
#include <map>

#include "abi/kernel_abi.h"
#include "check/checker.h"
#include "check/trial.h"

namespace heddle::check {

struct ThreadId {
  uint64_t block = 0;
  unsigned thread = 0;

  auto operator<=>(const ThreadId&) const = default;
};

/// One thread's access.
struct FaultyAccess {
  const CheckSite& site;
  ThreadId by;
  uint64_t address = 0;
};

/// Why two accesses race.
enum class Hazard : uint8_t {
  Unordered,
  LockOrder,   ///< Only the order in which two threads had a lock put them in order.
  InFlight,    ///< The earlier one is asynchronous, and has not been waited for.
  ProxyFence,  ///< The later one is asynchronous, and no proxy fence shows it the earlier write.
  PeerExit,    ///< The memory is another block's, which may have ended. The earlier one is unused.
  PeerStart,   ///< The same, for one that may not have started.
  // The rest are warnings.
  Peek,         ///< A plain read and an atomic update.
  ReaderFence,  ///<
  LockFence,    ///<
  BlindStore,   ///< A volatile store that publishes nothing, and an atomic update.
  OwnExit,      ///< The block ends while the access is in flight.
};

/// In a trial, any finding leaves the kernel.
class GridFindings {
 public:
  GridFindings(Reporter& reporter, const abi::Launch& launch, const std::string& kernel, Place launched_at,
               Trial* trial)
      : reporter_(reporter), launch_(launch), kernel_(kernel), launched_at_(launched_at), trial_(trial) {}

  void out_of_bounds(const FaultyAccess& access, const Object& object);
  void range_out_of_bounds(const FaultyAccess& access, uint64_t bytes, const Object& object);
  /// The access's address is an offset into the array.
  void local_fault(const FaultyAccess& access, uint64_t array_bytes);
  /// Here it is the index.
  void index_fault(const FaultyAccess& access, uint64_t elements);
  void dangling(const FaultyAccess& access);
  void wild_pointer(const FaultyAccess& access, bool is_in_shared_memory);
  void host_pointer(const FaultyAccess& access);
  void use_after_free(const FaultyAccess& access, const Object& object);
  void misaligned(const FaultyAccess& access, const Object& object);
  /// `source` read or shuffled the value. `object` is what it read, if that is known.
  void undefined_value(const CheckSite& source, const CheckSite& use, ThreadId by, const Object* object);
  void race(const FaultyAccess& access, const CheckSite& earlier, ThreadId earlier_by, const Object& object,
            Hazard hazard);
  void early_sums(const CheckSite& product, const CheckSite& use, ThreadId by);
  void bad_free(const FaultyAccess& access, const Object* object);

  void different_barriers(const CheckSite& first, ThreadId first_by, const CheckSite& second, ThreadId second_by);
  void skipped_barrier(const CheckSite& barrier, ThreadId by, const CheckSite& instead);
  void caller_outside_mask(const CheckSite& site, ThreadId by, uint32_t mask);
  void absent_lanes(const CheckSite& site, ThreadId by, uint32_t mask, uint32_t absent);
  /// `reason` is the engine's message.
  void deadlock(const CheckSite& barrier, ThreadId by, const std::string& reason);

  bool is_empty() const { return entries_.empty(); }
  /// Reports what has been gathered. `stopped` says that a fault ended the grid.
  void flush(bool stopped);

 private:
  struct Entry {
    Finding finding;
    ThreadId lowest{UINT64_MAX};
    uint64_t threads = 0;
    uint64_t counted_block = UINT64_MAX;
    std::bitset<abi::kMaxBlockThreads> counted;
    /// Of accesses outside an object.
    struct Overrun {
      uint64_t object_bytes = 0, element_bytes = 0;
      int64_t farthest = 0;
      bool follows_thread_index = true, is_dynamic_shared = false;
    } overrun;
  };

  /// Counts a thread. `describe` is called only if it is the lowest so far.
  Entry& note(Kind kind, uint64_t key, ThreadId by, const auto& describe) {
    Entry& entry = count(kind, key, by);
    if (by >= entry.lowest) return entry;
    entry.lowest = by;
    entry.finding = describe();
    entry.finding.kind = kind;
    return entry;
  }
  Entry& count(Kind kind, uint64_t key, ThreadId by);
  static uint64_t line_key(const CheckSite& site) { return uint64_t{site.file} << 24 | site.line; }
  static std::string verb(const CheckSite& site);
  void add_totals(Entry& entry) const;
  std::string overrun_advice(const Entry& entry) const;

  Place place_of(const CheckSite& site) const { return site.place ? site.place : launched_at_; }
  Finding finding_at(const CheckSite& site, const std::string& message, const std::string& label) const;
  std::string name_of(ThreadId id) const;
  uint64_t block_threads() const { return uint64_t{launch_.block[0]} * launch_.block[1] * launch_.block[2]; }

  Reporter& reporter_;
  const abi::Launch& launch_;
  const std::string& kernel_;
  Place launched_at_;
  Trial* trial_;
  std::vector<Entry> entries_;
  std::map<std::pair<Kind, uint64_t>, size_t> index_;
};

}  // namespace heddle::check
