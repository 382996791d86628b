// Checks the program's calls of CUDA. Every function needs the turn.
#pragma once

#include <thread>

#include "abi/check_abi.h"
#include "check/call_stacks.h"
#include "check/checker.h"
#include "check/host_sites.h"

namespace heddle::check {

/// A line of checked code, if any, with the calling thread's stack.
inline Place place_of(const abi::HostSite* site) {
  return {site ? SourcePlace{site->file, site->line, site->column} : SourcePlace(), nullptr, capture_stack()};
}

/// Where the calling thread is in the program.
inline Place current_place() { return place_of(current_site()); }
/// The same, but a line that comes here often gets no stack after its first times: one costs as much as ten launches.
Place frequent_place();

struct HostCall {
  std::string_view function;
  std::array<uint64_t, abi::kHostCallArguments> arguments{};
  std::array<uint64_t, 2> rooms{};
  bool has_finding = false;
};

class HostCalls {
 public:
  explicit HostCalls(Checker& checker) : checker_(checker) {}

  /// The calling thread's call, if checked code has made it. This needs no turn.
  static HostCall& current();

  /// Before the current call, which is a copy or a fill: checks what the runtime lets pass.
  void check_transfer();
  void fail(const Status& status);
  void read_last_error();
  void report_unread_errors();
  /// After a kernel's fault, the program cannot free anything.
  bool has_seen_fault() const { return has_seen_fault_; }

 private:
  struct UnreadError {
    std::thread::id thread;
    int code;
    Finding finding;
  };

  void report(const Finding& finding);
  void check_direction(const HostCall& call);
  void check_host_room(const HostCall& call, unsigned argument);
  Finding describe_failure(const Status& status) const;

  Checker& checker_;
  std::vector<UnreadError> unread_;
  bool has_seen_fault_ = false;
};

}  // namespace heddle::check
