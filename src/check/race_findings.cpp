// The words for each kind of race.
#include "check/grid_findings.h"

namespace heddle::check {
namespace {

struct Wording {
  const char* fault;     ///< The object follows it.
  const char* relation;  ///< Of the two accesses. Null if there is only one.
  const char* help;
};

/// By `Hazard`.
constexpr Wording kWordings[] = {
    {"has a race on", "nothing orders that with this access", ""},
    {"has a race on", "only the order in which the two threads took a lock put that after this access",
     "the other may get the lock first; make both accesses while holding it"},
    {"has a race with an asynchronous access to", "this access may still be in flight",
     "a barrier does not complete it; wait for its group or its `mbarrier` first, and then synchronise with the\n"
     "thread that waited"},
    {"lacks a proxy fence before an asynchronous read of", "the asynchronous proxy may not see this write",
     "put `fence.proxy.async` after the write, and before the barrier that leads to the read"},
    {"may outlive the block that holds", nullptr,
     "a block's shared memory ends with the block; end the kernel with a cluster barrier"},
    {"may come before the start of the block that holds", nullptr,
     "pass a cluster barrier before the first access to another block's shared memory"},
    {"has a plain read that races with atomic updates of", "nothing orders that with this access",
     "the value may be stale by the time of the update; that is harmless if it only spares a needless one, as\n"
     "before `atomicMax`, and otherwise the test belongs on the atomic operation's own result"},
    {"lacks the reader's fence before a read of",
     "a flag follows this write, but no fence follows the read of the flag",
     "a cache may hold the old value; put `__threadfence()` after the read of the flag, or read through a\n"
     "volatile pointer"},
    {"lacks a fence after taking the lock that guards", "this access is under the same lock",
     "put a fence that reaches the other thread, such as `__threadfence()`, right after each taking of the lock"},
    {"has a volatile store that races with an atomic update of", "nothing orders that with this access",
     "either may come last; put a barrier or a launch between the two"},
    {"ends a block while an asynchronous access is in flight to", nullptr,
     "a block's shared memory ends with the block; wait for the copy's group or `mbarrier` before it exits"},
};

const char* help_for_unordered(const CheckSite& site, ThreadId by, const CheckSite& earlier, ThreadId earlier_by) {
  if (site.has(abi::kSiteAtomic) && earlier.has(abi::kSiteAtomic))
    return "an atomic operation of a block's scope is not atomic for other blocks";
  if (site.has(abi::kSiteAsynchronous))
    return "wait until the other thread is done with these bytes, at a barrier or an `mbarrier`, before reusing them";
  if (by.block != earlier_by.block) {
    return "the threads are in different blocks, which `__syncthreads` does not order;\n"
           "use atomic operations, a fence before an atomic flag, or a second launch";
  }
  if (site.place.is_on_line_of(earlier.place) && !site.has(abi::kSiteVolatile)) return "";
  return by.thread / 32 == earlier_by.thread / 32
             ? "the lanes of a warp need not run in step; no `__syncwarp` or `__syncthreads` lies between the two"
             : "no `__syncthreads` lies between the two";
}

}  // namespace

void GridFindings::race(const FaultyAccess& access, const CheckSite& earlier, ThreadId earlier_by, const Object& object,
                        Hazard hazard) {
  const CheckSite& site = access.site;
  bool is_warning = hazard >= Hazard::Peek;
  auto [low, high] = std::minmax({line_key(site), line_key(earlier)});
  note(Kind::Race, (low << 32 ^ high) * 2 + is_warning, access.by, [&] {
    const Wording& wording = kWordings[size_t(hazard)];
    // A range has no elements of its own.
    bool is_range = site.has(abi::kSiteAsynchronous) && site.alignment < site.bytes;
    std::string position = object.position(access.address - object.address, is_range ? 0 : site.bytes);
    Finding finding =
        finding_at(site, wording.fault + (" " + object.noun()), name_of(access.by) + " " + verb(site) + " " + position);
    finding.level = is_warning ? Level::Warning : Level::Error;
    if (wording.relation) {
      finding.other_side = place_of(earlier);
      finding.notes = {{wording.relation, place_of(earlier), name_of(earlier_by) + " " + verb(earlier) + " it"}};
    }
    if (object.allocated_at) finding.notes.push_back(object.description(site.bytes));
    finding.help =
        hazard == Hazard::Unordered ? help_for_unordered(site, access.by, earlier, earlier_by) : wording.help;
    if (hazard == Hazard::Unordered && object.is_shared() && access.by.block != earlier_by.block)
      finding.help = "the threads are in different blocks, which `__syncthreads` does not order; use a cluster barrier";
    return finding;
  });
}

void GridFindings::early_sums(const CheckSite& product, const CheckSite& use, ThreadId by) {
  note(Kind::Race, line_key(use), by, [&] {
    Finding finding =
        finding_at(use, "used the sums of a `wgmma` that may still be in flight", name_of(by) + " used them");
    finding.other_side = place_of(product);
    finding.notes = {{"no wait covers this product", place_of(product)}};
    finding.help = "commit its group, and wait until no more groups are pending than have been committed after it";
    return finding;
  });
}

}  // namespace heddle::check
