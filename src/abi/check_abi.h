// What code built with `--check` and the checker in the runtime agree on.
//
// Checked objects are kept by users. Each carries `kCheckVersion`, and a runtime refuses a later one. So events and
// flags are only ever added, and a flag that is clear means what it meant before there was one.
#pragma once

#include <cstdint>

namespace heddle::abi {

inline constexpr uint32_t kCheckVersion = 2, kOldestCheckVersion = 1;

/// The extern PTX function that stands for `Primitive::Event`.
inline constexpr char kEventFunction[] = "__heddle_event";
/// The PTX variable that holds a module's `check::SiteTable`.
inline constexpr char kSiteTableVariable[] = "__heddle_check_sites";

/// The PTX array of *quiet ranges*. An access with `kSiteMayBeQuiet` has an element, at its site's `detail`, and makes
/// no event if it is aligned and its offset from its origin is less. The checker raises it once there is nothing to
/// record.
inline constexpr char kQuietRangesVariable[] = "__heddle_check_quiet";

/// The kinds of `WarpEvent`, with their operands. An *origin* is the pointer that an address was computed from.
/// Each event comes before what it describes, except `Observe`, `Allocate` and the waits that others end.
enum class CheckEvent : uint32_t {
  Load,          ///< address, origin -> whether the bytes are unset
  Store,         ///< address, origin, the value's `digest` | its taint << 32
  Update,        ///< address, origin, the operand's taint << 32
  Observe,       ///< address, origin, whether it took a lock: an atomic or volatile read has a value that matters
  UnseenStore,   ///< origin: an instruction may write anywhere in the object
  Fence,         ///<
  Barrier,       ///<
  NamedBarrier,  ///< number
  Collective,    ///< member mask
  LocalFault,    ///< offset, bytes of the local object
  UnsetUse,      ///< taint
  Allocate,      ///< address, bytes: from the device heap
  Free,          ///< address -> whether to go on and free it
  IndexFault,    ///< index, elements of the row or member
  Dangling,      ///< An access to a local variable whose scope has ended.
  Declare,       ///< Never sent. Its site is the source of the taint of a local variable that has no value yet.
  Commit,        ///< Closes a group of asynchronous operations. The site's `detail` is their `Completion`.
  Await,         ///< groups that may stay in flight
  PhaseStart,    ///< address of an `mbarrier`
  PhaseArrive,   ///< address. With `kSiteAsynchronous`, it is the thread's copies that arrive.
  PhaseWait,     ///< address, whether the phase has ended
  /// address of its `mbarrier`, if any. The engine then tells of its ranges, whose sites are the next two.
  Transfer,
  ProxyFence,     ///<
  ClusterArrive,  ///<
  ClusterWait,    ///<
};

/// What tells a program that an asynchronous access is over.
enum class Completion : uint32_t { CopyGroup, BulkGroup, ProductGroup, Phase };

/// A value's *taint* is 0 if the value is defined. Otherwise it is 1 + the site of the load or shuffle that gave an
/// undefined value, with this bit once the value is no longer a mere copy.
inline constexpr uint32_t kComputedTaint = 1U << 31;
/// With this bit too, the rest counts the thread's `wgmma`s up to the one that the value came from. It is defined once
/// that has been waited for.
inline constexpr uint32_t kProductTaint = 1U << 30;

/// Enough of a stored value to tell whether two threads store the same one.
constexpr uint32_t kDigestFactor = 0x9e3779b1;
constexpr uint32_t digest(uint64_t bits) { return uint32_t(bits) + uint32_t(bits >> 32) * kDigestFactor; }

enum SiteFlags : uint32_t {
  kSiteAtomic = 1 << 0,  ///< Also a read that only watches a flag, or starts a compare-and-swap loop.
  kSiteVolatile = 1 << 1,
  kSiteBlockScope = 1 << 2,
  kSiteInLibrary = 1 << 3,      ///< The instruction is in a header of Heddle's, CCCL's or the system's.
  kSiteNamedOrigin = 1 << 4,    ///< The origin is the start of a variable.
  kSiteUniformOrigin = 1 << 5,  ///< Every lane has the same origin.
  kSiteConstant = 1 << 6,       ///< No kernel can write the object.
  kSiteNoValue = 1 << 7,        ///< A store whose value is not known, or an update that ignores the old one.
  kSiteRaisesFlag = 1 << 8,     ///< Every thread stores one constant at one address.
  kSiteWrites = 1 << 9,
  kSiteAligned = 1 << 10,  ///< A barrier that all threads must reach through the same instruction.
  kSiteOnlyArrives = 1 << 11,
  kSiteMayBeQuiet = 1 << 12,  ///< In shared memory, this also says that it cannot race.
  kSiteMayPeek = 1 << 13,     ///< A plain read whose race with an atomic update is only a warning.
  kSiteRelaxed = 1 << 14,     ///< What it observes is acquired only at the next fence.
  kSiteCompares = 1 << 15,    ///< A compare-and-swap.
  kSiteTakesLock = 1 << 16,
  kSiteFreesLock = 1 << 17,
  kSiteDecides = 1 << 18,       ///< A read that goes into a branch or an address. Plain ones have it only near a lock.
  kSiteNeedsAll = 1 << 19,      ///< The value is computed with whole, so one unset byte makes it undefined.
  kSiteFinishes = 1 << 20,      ///< A write that every barrier of the kernel leads to, and that leads to none.
  kSiteAsynchronous = 1 << 21,  ///< It is in flight until the `Completion` in its site's `detail`.
  kSiteAwaitsReads = 1 << 22,   ///< A wait for the operations' reads only.
};

/// A line of host code that touches memory or calls out of the program's own code.
struct HostSite {
  const char* file;
  const char* callee;  ///< Without its parameters. Of a launch, the kernel.
  uint32_t line;
  uint32_t column;
  uint32_t flags;
};

enum HostSiteFlags : uint32_t { kResultUnread = 1, kLaunch = 2 };

/// What stands in unset memory that the host can see. As a float it is a NaN, and as an index it is wild.
inline constexpr uint32_t kUnsetWord = 0x7fb5c3d9;

/// A variable of the host's, which may hold the pointers that keep an allocation from being lost.
struct HostVariable {
  const void* address;
  uint64_t bytes;
};

enum HostModuleFlags : uint32_t { kMayCreateNonBlockingStreams = 1 };

/// How the checker reaches one thin library's `__heddle_check_site` and `__heddle_check_range`.
struct CheckedCodeVariables {
  const HostSite* (*site)();
  uint64_t* range;
};

inline constexpr unsigned kHostCallArguments = 4;
inline constexpr uint64_t kUnknownRoom = UINT64_MAX;

}  // namespace heddle::abi

// What checked host code uses. A null site stands for `__heddle_check_site`.
extern "C" {
/// The call that the thread is in, or null while it runs the program's own code.
extern thread_local const heddle::abi::HostSite* __heddle_check_site;
/// The start and the size of the range of addresses that CUDA hands out.
extern uint64_t __heddle_check_range[2];

/// Starts the checker, if it has not started.
void __heddle_start_check();
/// Called by the thin library that holds those two variables. It then stays loaded.
void __heddle_check_variables(const heddle::abi::CheckedCodeVariables* variables);
void __heddle_check_module(uint32_t version, uint32_t flags, const heddle::abi::HostVariable* variables,
                           uint64_t count);
/// `flags` are `SiteFlags`.
void __heddle_check_access(const heddle::abi::HostSite* site, uint64_t address, uint64_t bytes, uint32_t flags);
/// Comes before a call of CUDA or of `exit`. The rooms are the bytes that the first two arguments are known to point
/// to.
void __heddle_check_call(const char* function, uint64_t first, uint64_t second, uint64_t third, uint64_t fourth,
                         uint64_t first_room, uint64_t second_room);
/// A block of the host's heap has been allocated or, with 0 bytes, is about to be freed.
void __heddle_check_heap(uint64_t address, uint64_t bytes);
/// The host is about to use a value that it has loaded, and that looks like `kUnsetWord`.
void __heddle_check_value(const heddle::abi::HostSite* site, uint64_t address, uint64_t bytes);
/// The thread has done something by which it may have waited for another.
void __heddle_check_waited();
/// `main` is about to return, and these are the variables of its own that may hold pointers.
void __heddle_check_main_ends(const heddle::abi::HostVariable* variables, uint64_t count);
}
