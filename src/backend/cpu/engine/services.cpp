// What the engine does for a thread that asks: see abi/services.def.
#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <thread>

#include "backend/cpu/engine/block_runner.h"
#include "backend/cpu/engine/cluster.h"
#include "backend/cpu/engine/device_printf.h"
#include "backend/cpu/engine/machine.h"

namespace heddle::cpu {
namespace {

constexpr uint64_t kLongestSleepNanoseconds = 1'000'000;  // PTX's limit.
constexpr int64_t kShortestSystemSleepNanoseconds = 100'000;
constexpr uint64_t kBriefSleepNanoseconds = 2000;

std::string joined(const uint32_t* index) {
  return std::to_string(index[0]) + "," + std::to_string(index[1]) + "," + std::to_string(index[2]);
}

}  // namespace

bool BlockRunner::serve(abi::Service request, abi::ServiceCall& call) {
  static_assert(kClockRateKhz == 1'000'000, "a cycle is taken to be a nanosecond");
  if (observer_) observer_->will_serve(request);
  call.results[0] = call.results[1] = 0;
  auto succeeds = [&](const Status& status) {
    if (!status.ok()) grid_.fail(status.code(), "failed in " + describe_thread(call) + ": " + status.message());
    return status.ok();
  };
  switch (request) {
    case abi::Service::Printf: call.results[0] = print(call); return true;
    case abi::Service::Clock:
      call.results[0] = (observer_ ? observer_->clock(call.thread) : std::nullopt).value_or(now_nanoseconds());
      return true;
    case abi::Service::GlobalTimer:
      call.results[0] = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
      return true;
    case abi::Service::Sleep: sleep(call); return true;
    case abi::Service::AssertFail: fail_assertion(call); return false;
    case abi::Service::Trap: grid_.fail(Fault::Trap, "trapped in " + describe_thread(call)); return false;
    case abi::Service::BadCall:
      grid_.fail(Fault::BadCall,
                 "called a pointer that is no device function of the right type, in " + describe_thread(call));
      return false;
    case abi::Service::ReachPeer: call.results[0] = reach_peer(static_cast<int32_t>(call.arguments[0])); return true;
    case abi::Service::BulkCopy:
    case abi::Service::TensorCopy: {
      Result<uint32_t> bytes = request == abi::Service::BulkCopy ? copy_in_bulk(call) : copy_through_map(call);
      call.results[0] = bytes.ok() ? *bytes : 0;
      return bytes.ok() || succeeds(bytes.status());
    }
    default: return succeeds(grid_.grid().host->serve(request, call));
  }
}

void BlockRunner::report_violation(abi::Violation violation, uint32_t bytes) {
  std::string size = std::to_string(bytes), advice = "; `heddle check` finds the line";
  switch (violation) {
    case abi::Violation::MisalignedAddress:
      grid_.fail(Fault::MisalignedAddress,
                 "made a misaligned access: a GPU moves " + size + " bytes only at a multiple of " + size + advice);
      break;
    case abi::Violation::LocalOverrun:
      grid_.fail(Fault::IllegalAddress, "accessed a local array out of bounds" + advice);
      break;
    case abi::Violation::ExcessArrival:
      grid_.fail(Fault::Trap, "made more arrivals at an mbarrier than its phase expects, in " + describe_block());
      break;
    case abi::Violation::PeerAddress:
      grid_.fail(Fault::IllegalInstruction,
                 "gave an address outside the shared memory of " + describe_block() +
                     " to an instruction for `.shared::cta`; another block's needs `.shared::cluster`");
      break;
    case abi::Violation::DeepRecursion: report_deep_recursion(); break;
    case abi::Violation::StackOverflow:
      grid_.fail(Fault::StackOverflow, "asked `alloca` for more than a thread's stack of " +
                                           std::to_string(launch->stack_bytes) + " bytes; raise `cudaLimitStackSize`");
  }
}

int BlockRunner::print(const abi::ServiceCall& call) {
  const char* format = bytes_at<char>(call.arguments[0]);
  if (!format) return -1;
  Printed printed = format_device_printf(format, bytes_at<std::byte>(call.arguments[1]), launch->memory_offset);
  grid_.grid().host->print(printed.text);
  return printed.arguments;
}

void BlockRunner::fail_assertion(const abi::ServiceCall& call) {
  auto text = [&](int argument) {
    return std::string(call.arguments[argument] ? bytes_at<char>(call.arguments[argument]) : "");
  };
  std::string line = text(1) + ":" + std::to_string(static_cast<uint32_t>(call.arguments[2])) + ": " + text(3) +
                     ": block: [" + joined(call.block) + "], thread: [" + joined(thread_index(call).data()) +
                     "] Assertion `" + text(0) + "` failed.\n";
  if (grid_.fail(Fault::Assertion, "failed an assertion in " + describe_thread(call))) std::fputs(line.c_str(), stderr);
}

// On a GPU a block's threads sleep side by side, so the worker sleeps only as long as the sleepiest of them.
void BlockRunner::sleep(const abi::ServiceCall& call) {
  if (sleep_by_thread_.empty() || !std::ranges::equal(sleeping_block_, call.block)) {
    std::ranges::copy(call.block, sleeping_block_.begin());
    sleep_by_thread_.assign(launch->block[0] * launch->block[1] * launch->block[2], 0);
    longest_sleep_ = 0;
  }
  uint64_t total = sleep_by_thread_[call.thread] += std::min(call.arguments[0], kLongestSleepNanoseconds);
  // PTX lets a sleep end early. A kernel that waits takes a brief one ahead of its first look, to spare a GPU's memory.
  if (total <= longest_sleep_ || (code_.info->may_wait && total <= kBriefSleepNanoseconds)) return;
  if (cluster_) {
    cluster_->switch_block();
    cluster_->note_delay();
  }
  polls_ = -1;  // Polls are slow to add up when each trip sleeps, so the next one must look at the clock.
  int64_t duration = total - std::exchange(longest_sleep_, total);
  if (duration >= kShortestSystemSleepNanoseconds) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(duration));
  } else {
    for (int64_t end = now_nanoseconds() + duration; now_nanoseconds() < end;) sched_yield();
  }
}

std::array<uint32_t, 3> BlockRunner::thread_index(const abi::ServiceCall& call) const {
  uint32_t row = call.thread / launch->block[0];
  return {call.thread % launch->block[0], row % launch->block[1], row / launch->block[1]};
}

std::string BlockRunner::describe_block() const {
  return "block (" + joined(block_index(*launch, block_).data()) + ")";
}

std::string BlockRunner::describe_thread(const abi::ServiceCall& call) const {
  return "thread (" + joined(thread_index(call).data()) + ") of block (" + joined(call.block) + ")";
}

}  // namespace heddle::cpu
