// The words for threads that do not meet as they should.
#include "check/grid_findings.h"

namespace heddle::check {

void GridFindings::different_barriers(const CheckSite& first, ThreadId first_by, const CheckSite& second,
                                      ThreadId second_by) {
  // The barrier under more conditions is the one that threads skip.
  if (std::pair(second.detail, first.line) > std::pair(first.detail, second.line))
    return different_barriers(second, second_by, first, first_by);
  note(Kind::Barrier, line_key(first), first_by, [&] {
    Finding finding =
        finding_at(first, "has threads of one block at different barriers", name_of(first_by) + " waits here");
    finding.other_side = place_of(second);
    finding.notes = {{"the other barrier", place_of(second), name_of(second_by) + " waits here"}};
    finding.help = "all threads of a block that have not exited must reach the same `__syncthreads`";
    return finding;
  }).threads = 1;
}

void GridFindings::skipped_barrier(const CheckSite& barrier, ThreadId by, const CheckSite& instead) {
  note(Kind::Barrier, line_key(barrier), by, [&] {
    bool waits = instead.event == abi::CheckEvent::Barrier;
    Finding finding =
        finding_at(barrier,
                   waits ? "has threads of one block at different barriers"
                         : "has a barrier that only some threads of a block reach",
                   name_of(by) + " skips this barrier, and " + (waits ? "waits at a later one" : "does not exit"));
    if (!waits) finding.notes = {{"it goes on here, where the others come after the barrier", instead.place}};
    finding.help = "all threads of a block that have not exited must reach the same `__syncthreads`";
    return finding;
  }).threads = 1;
}

void GridFindings::caller_outside_mask(const CheckSite& site, ThreadId by, uint32_t mask) {
  note(Kind::Barrier, line_key(site), by, [&] {
    return finding_at(site, "called a warp operation from a lane that its mask leaves out",
                      name_of(by) + " is lane " + std::to_string(by.thread % 32) + ", and passed " + hexadecimal(mask));
  });
}

void GridFindings::absent_lanes(const CheckSite& site, ThreadId by, uint32_t mask, uint32_t absent) {
  note(Kind::Barrier, line_key(site), by, [&] {
    Finding finding = finding_at(
        site, "called a warp operation whose mask names lanes that do not call it",
        name_of(by) + " passed " + hexadecimal(mask) + ", but lanes " + hexadecimal(absent) + " went another way");
    finding.help = "call it from all those lanes, or take the mask from `__ballot_sync` before the branch";
    return finding;
  }).threads = 1;
}

void GridFindings::deadlock(const CheckSite& barrier, ThreadId by, const std::string& reason) {
  note(Kind::Barrier, line_key(barrier), by, [&] {
    bool is_phase = barrier.event == abi::CheckEvent::PhaseWait;
    Finding finding = finding_at(
        barrier, is_phase ? "is deadlocked at an `mbarrier`" : "is deadlocked at a barrier",
        name_of(by) + " waits here for " + (is_phase ? "a phase that never ends" : "threads that never come"));
    if (size_t waits = reason.find(": warp "); waits != std::string::npos) finding.notes = {{reason.substr(waits + 2)}};
    if (is_phase)
      finding.help = "a phase ends once it has all its arrivals, and exactly the bytes that `expect_tx` announced";
    return finding;
  });
}

}  // namespace heddle::check
