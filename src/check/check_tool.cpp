// Where the runtime and checked host code enter the checker, and how a checked program starts and ends.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "check/command_checker.h"
#include "check/host_accesses.h"
#include "check/host_calls.h"
#include "check/host_heap.h"
#include "check/leaks.h"
#include "check/model/ptx_sites.h"
#include "os/process.h"
#include "os/signals.h"
#include "runtime/tool.h"

namespace heddle::check {
namespace {

using backend::Address;
using backend::MemoryKind;
using Storage = Object::Storage;

constexpr int kFindingStatus = 1, kUnusableStatus = 2;

Storage storage_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::Managed: return Storage::Managed;
    case MemoryKind::Pinned: return Storage::Pinned;
    case MemoryKind::Registered: return Storage::Registered;
    default: return Storage::Device;
  }
}

class CheckTool final : public runtime::Tool, public cpu::DeviceObserver {
 public:
  static CheckTool& get() {
    static auto* tool = new CheckTool;
    return *tool;
  }

  size_t guard_bytes() const override { return kGuardBytes; }
  bool allows_reuse() const override { return false; }

  bool keeps_freed(Address address, size_t bytes, cpu::Visibility visibility) override {
    checker_.quarantine.add(address, bytes, visibility);
    return true;
  }

  void allocated(MemoryKind kind, Address, size_t bytes, Address twin) override {
    std::lock_guard turn(checker_.turn);
    const cpu::AddressSpace& space = cpu::AddressSpace::get();
    publish_cuda_range(space.first_device_pointer(), -space.offset());
    std::string_view function = HostCalls::current().function;
    bool is_fresh_managed = function == "cudaMallocManaged";
    bool is_from_other_process = function.starts_with("cudaIpc");
    bool is_unset = checker_.reporter.is_on(Kind::Uninitialized) && !is_from_other_process &&
                    (kind == MemoryKind::Device || is_fresh_managed);
    Object& object = checker_.objects.add(storage_of(kind), twin, bytes, !is_unset);
    object.allocated_at = current_place();
    object.can_leak = object.allocated_at.line && (function.starts_with("cudaMalloc") || function == "cudaHostAlloc");
    if (is_unset && is_fresh_managed)
      std::fill_n(reinterpret_cast<uint32_t*>(space.bytes_at(twin)), (bytes + 3) / 4, abi::kUnsetWord);
  }

  void lent(Address address, bool is_variable) override {
    std::lock_guard turn(checker_.turn);
    Object& object = *checker_.objects.nearest(address);
    object.can_leak = false;
    object.is_variable = is_variable;
    if (!is_variable) return;
    object.allocated_at = {};
    object.initialization.mark_all(true);
  }

  void graph_launched(const backend::GraphPlan& plan, const backend::Queue& queue) override {
    std::lock_guard turn(checker_.turn);
    checker_.streams.begin_graph(plan, queue);
    is_launching_graph_ = true;
  }

  void freed(Address address, const backend::Queue* queue) override {
    std::lock_guard turn(checker_.turn);
    Object* object = checker_.objects.holding(address);
    if (!object) object = checker_.objects.holding(address - cpu::AddressSpace::get().offset());  // It is registered.
    if (!object) return;
    object->freed_at = current_place();
    object->freed_at_tick = checker_.streams.tick();
    ++checker_.objects.generation;
    if (!queue) return object->drop_records();
    std::shared_ptr<Submission> free =
        checker_.streams.submit(*queue, {.type = Work::Type::Free, .place = object->freed_at});
    free->footprint(*object, {}, FootprintKind::Write).add(0, object->bytes);
    checker_.streams.end(*free->work);
  }

  void queue_created(const backend::Queue& queue, backend::QueueKind kind, const backend::Context& context) override {
    std::lock_guard turn(checker_.turn);
    checker_.streams.add_stream(queue, kind, context);
  }

  std::unique_ptr<cpu::CommandObserver> submitted(const backend::Queue& queue,
                                                  const backend::Command& command) override {
    std::lock_guard turn(checker_.turn);
    return check_command(checker_, queue, command, frequent_place());
  }

  void recorded(const backend::Queue& queue, const backend::Marker& marker) override {
    std::lock_guard turn(checker_.turn);
    checker_.streams.record(queue, marker);
  }

  void awaited(const backend::Queue& queue, const backend::Marker& marker) override {
    std::lock_guard turn(checker_.turn);
    checker_.streams.await(queue, marker);
  }

  void synchronized(const backend::Queue& queue) override {
    if (!only_awaits_turn_) learn(queue);
  }
  void synchronized(const backend::Marker& marker) override { learn(marker); }
  void synchronized(const backend::Context& context) override { learn(context); }

  void call_began(std::string_view function) override {
    only_awaits_turn_ = function == "__heddleAwaitTurn";
    // Code that is not checked has said nothing of its call. Only the name is known, which serves a failed copy.
    if (HostCall& call = HostCalls::current(); call.function.empty() && function.starts_with("cudaMem"))
      call.function = function;
  }

  void call_ended(const Status& status) override {
    if (!status.ok() && status.code() != cudaErrorNotReady) {
      std::lock_guard turn(checker_.turn);
      calls_.fail(status);
    }
    if (std::exchange(is_launching_graph_, false)) {
      std::lock_guard turn(checker_.turn);
      checker_.streams.end_graph();
    }
    HostCalls::current() = {};
  }

  void last_error_read() override {
    std::lock_guard turn(checker_.turn);
    calls_.read_last_error();
  }

  void add_module(uint32_t flags, std::span<const abi::HostVariable> variables) {
    std::lock_guard turn(checker_.turn);
    has_checked_code_ = true;
    variables_.insert(variables_.end(), variables.begin(), variables.end());
    if (flags & abi::kMayCreateNonBlockingStreams) checker_.streams.expect_non_blocking_streams();
  }

  void begin_call(const HostCall& call) {
    HostCalls::current() = call;
    if (call.function.starts_with("cudaMemcpy") || call.function.starts_with("cudaMemset")) {
      std::lock_guard turn(checker_.turn);
      calls_.check_transfer();
    } else if (call.function == "exit" || call.function == "cudaDeviceReset" || call.function == "cudaThreadExit") {
      std::lock_guard turn(checker_.turn);
      if (call.function != "exit" || uint32_t(call.arguments[0]) == 0)
        find_leaks(checker_, variables_, Ending::StackIsLive);
      has_called_exit_ |= call.function == "exit";
    } else if (call.function == "cudaIpcGetMemHandle") {
      std::lock_guard turn(checker_.turn);
      if (Object* object = checker_.objects.holding(call.arguments[1])) object->initialization.mark_all(true);
    }
  }

  /// Their values are kept, since leaks are looked for only after the program's destructors.
  void end_main(std::span<const abi::HostVariable> variables) {
    std::lock_guard turn(checker_.turn);
    has_seen_main_end_ = true;
    for (auto [address, bytes] : variables) {
      const auto* words = static_cast<const uint64_t*>(address);
      main_locals_.insert(main_locals_.end(), words, std::next(words, ptrdiff_t(bytes / sizeof *words)));
    }
  }

  /// Gives whether anything was found.
  bool finish(bool has_returned);

 private:
  void learn(const auto& awaited) {
    std::lock_guard turn(checker_.turn);
    checker_.streams.learn(awaited);
  }

  Checker& checker_ = Checker::get();
  HostCalls calls_{checker_};
  std::vector<abi::HostVariable> variables_;
  std::vector<uint64_t> main_locals_;
  bool has_seen_main_end_ = false;
  bool has_called_exit_ = false;
  bool has_checked_code_ = false;
  /// The calling thread waits in order to do a kernel's work, and the program learns nothing by that.
  static inline thread_local bool only_awaits_turn_ = false;
  static inline thread_local bool is_launching_graph_ = false;
};

bool CheckTool::finish(bool has_returned) {
  std::lock_guard turn(checker_.turn);
  checker_.streams.finish();
  calls_.report_unread_errors();
  variables_.push_back({main_locals_.data(), main_locals_.size() * sizeof main_locals_[0]});
  if (has_returned && !has_called_exit_ && !calls_.has_seen_fault())
    find_leaks(checker_, variables_, has_seen_main_end_ ? Ending::MainReturned : Ending::MainUnseen);
  if (!has_checked_code_)
    checker_.reporter.note_unchecked("the program was built without `--check`, so its host code went unchecked");
  checker_.reporter.print_summary();
  return checker_.reporter.errors() > 0;
}

pid_t checked_process = 0;

void at_exit(int status) {
  if (getpid() != checked_process || !CheckTool::get().finish(true) || status != 0) return;
  std::fflush(nullptr);
  std::_Exit(kFindingStatus);
}

/// The runtime's handler passes on the faults that are not a kernel's. Little here is safe in a handler, but the
/// process is lost anyway, and the alarm ends it if it hangs.
void at_crash(uintptr_t address) {
  constexpr unsigned kPatienceSeconds = 10;
  if (getpid() != checked_process) return;
  alarm(kPatienceSeconds);
  bool is_device_pointer = is_in_cuda_range(address);
  if (is_device_pointer) explain_host_fault(Checker::get(), address);
  if (CheckTool::get().finish(false) && is_device_pointer) {
    std::fflush(nullptr);
    std::_Exit(kFindingStatus);
  }
}

}  // namespace

Checker& Checker::get() {
  static auto* checker = new Checker;
  return *checker;
}

void Checker::give_up(const std::string& reason) {
  std::fprintf(stderr, "heddle check: error: %s\n", reason.c_str());
  std::_Exit(kUnusableStatus);
}

}  // namespace heddle::check

using heddle::check::Checker;
using heddle::check::CheckTool;

extern "C" {

void __heddle_start_check() {
  if (heddle::check::checked_process) return;
  heddle::check::checked_process = getpid();
  if (heddle::runtime::tool) Checker::give_up("a program cannot be both checked and profiled");
  if (heddle::Status status = Checker::get().reporter.start(); !status.ok()) Checker::give_up(status.message());
  heddle::runtime::tool = &CheckTool::get();
  heddle::cpu::device_observer = &CheckTool::get();
  heddle::cpu::instrumentation_flag = heddle::check::kCheckFlag;
  heddle::os::at_exit(heddle::check::at_exit);
  heddle::os::before_crash(heddle::check::at_crash);
}

void heddle_attach_checker() {
  if (std::getenv(heddle::check::kResultsVariable)) __heddle_start_check();
}

void __heddle_check_variables(const heddle::abi::CheckedCodeVariables* variables) {
  heddle::check::add_host_variables(*variables);
}

void __heddle_check_module(uint32_t version, uint32_t flags, const heddle::abi::HostVariable* variables,
                           uint64_t count) {
  if (version < heddle::abi::kOldestCheckVersion || version > heddle::abi::kCheckVersion)
    Checker::give_up("some code was built with `--check` by another version of Heddle; build it again");
  __heddle_start_check();
  CheckTool::get().add_module(flags, {variables, count});
}

void __heddle_check_access(const heddle::abi::HostSite* site, uint64_t address, uint64_t bytes, uint32_t flags) {
  heddle::check::check_host_access(Checker::get(), site ? site : heddle::check::current_site(), address, bytes, flags);
}

void __heddle_check_value(const heddle::abi::HostSite* site, uint64_t address, uint64_t bytes) {
  heddle::check::check_host_value(Checker::get(), site ? site : heddle::check::current_site(), address, bytes);
}

void __heddle_check_waited() {
  Checker& checker = Checker::get();
  // The checker's own code may come here, through the program's `operator new`.
  if (!checker.streams.has_started_callbacks() || heddle::check::running_callback() || checker.turn.is_own()) return;
  std::lock_guard turn(checker.turn);
  checker.streams.learn_from_callbacks();
}

void __heddle_check_main_ends(const heddle::abi::HostVariable* variables, uint64_t count) {
  CheckTool::get().end_main({variables, count});
}

void __heddle_check_call(const char* function, uint64_t first, uint64_t second, uint64_t third, uint64_t fourth,
                         uint64_t first_room, uint64_t second_room) {
  CheckTool::get().begin_call({function, {first, second, third, fourth}, {first_room, second_room}});
}

void __heddle_check_heap(uint64_t address, uint64_t bytes) {
  // A program's own `operator new` calls `malloc`, and is called by the checker.
  static thread_local bool is_inside = false;
  if (!address || std::exchange(is_inside, true)) return;
  heddle::check::HostHeap& heap = heddle::check::HostHeap::get();
  bytes ? heap.add(address, bytes) : heap.remove(address);
  is_inside = false;
}

}  // extern "C"
