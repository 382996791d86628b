// The part of the CPU back end that runs kernels: the kernel cache, the worker pool and the services of threads.
// It knows nothing of streams or allocations, which call it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "abi/kernel_abi.h"
#include "support/status.h"

namespace heddle::cpu {

/// Why a grid stopped early: the `Status::code` of a failed run, whose message is one line that names the kernel.
enum class Fault : int {
  IllegalAddress = 1,
  Assertion,
  Trap,
  BadCall,
  StackOverflow,
  Deadlock,
  OutOfMemory,
  Compile,
  MisalignedAddress,
  IllegalInstruction,
  MissingPeer,
};

/// A module's PTX, with the machine code made from it so far. Safe to use from many threads.
class ModuleCode;
/// One kernel of a `ModuleCode`, and as long-lived.
class KernelCode;

/// `home` is the prefix recorded in the device image, or empty. Compiles nothing yet.
std::shared_ptr<ModuleCode> load_code(std::string ptx, std::filesystem::path home, bool debug);
KernelCode& kernel_code(ModuleCode& module, std::string_view kernel, uint32_t static_shared_bytes);

/// What running threads need from their device.
class DeviceHost {
 public:
  virtual ~DeviceHost() = default;
  /// Text from one `printf`, to be shown at the next synchronisation.
  virtual void print(std::string_view text) = 0;
  /// Serves what the engine does not: the device heap, textures and surfaces, and device-side launches.
  virtual Status serve(abi::Service service, abi::ServiceCall& call) = 0;
};

/// Follows the blocks that one host thread runs, one at a time. It is called with the kernel's memory faults caught.
class BlockObserver {
 public:
  virtual ~BlockObserver() = default;
  virtual void begin_block(uint64_t linear_index) = 0;
  /// Gives a bit for each lane, which the kernel's instrumentation reads.
  virtual uint32_t event(const abi::WarpEvent& event) = 0;
  /// Not called for a block that faults.
  virtual void end_block() = 0;
  /// What `clock64` gives the thread, if the tool keeps a time of its own.
  virtual std::optional<uint64_t> clock(uint32_t /*thread*/) { return std::nullopt; }

  struct Range {
    uint64_t address, bytes;
  };
  /// Whether it wants the next call.
  virtual bool follows_transfers() const { return false; }
  /// Comes before a thread's bulk copy to one block, or before a warp's part of a `wgmma`, with its first thread.
  virtual void will_transfer(uint32_t /*thread*/, std::span<const Range> /*read*/, std::span<const Range> /*written*/) {
  }
  /// Comes before a thread is served.
  virtual void will_serve(abi::Service) {}
  /// A copy of the launch for this worker's threads to see instead, or null.
  virtual const abi::Launch* own_launch() const { return nullptr; }
};

/// Follows one grid, for the checker or the profiler.
class GridObserver {
 public:
  virtual ~GridObserver() = default;
  /// Gives the most workers that should start on it. Blocks that wait for others still get threads of their own.
  virtual unsigned begin_grid(const abi::Launch& launch, const abi::KernelInfo& info) = 0;
  /// Called by each host thread that joins the grid, so by several at once. `worker` outlives the result.
  virtual std::unique_ptr<BlockObserver> join(const abi::Worker& worker) = 0;
  /// The same for each later block of a cluster. They take turns on the thread of the first, which outlives them.
  virtual std::unique_ptr<BlockObserver> join_peer(const abi::Worker& worker, BlockObserver& /*first*/) {
    return join(worker);
  }
  /// Every `BlockObserver` has been destroyed. A failure's code is a `Fault`.
  virtual void end_grid(const Status& status) = 0;
  /// Whether it has undone the run that has just ended, whose status then means nothing.
  virtual bool wants_another_run() const { return false; }
};

struct Grid {
  KernelCode* kernel = nullptr;
  DeviceHost* host = nullptr;
  int64_t memory_offset = 0;
  std::span<const std::byte> parameters;  ///< 64-byte aligned.
  std::span<const uint64_t> variables;
  std::array<uint32_t, 3> grid{}, block{};
  uint32_t dynamic_shared_bytes = 0;
  uint32_t workers = 1;  ///< The device's share of them.
  uint32_t sm_count = 1;
  size_t stack_bytes = 0;  ///< `cudaLimitStackSize`.
  bool cooperative = false;
  std::array<uint32_t, 3> cluster{1, 1, 1};  ///< It divides `grid`.
  bool explicit_cluster = false;
  GridObserver* observer = nullptr;
};

/// A flag by which a tool has the kernel compiler instrument every kernel, or null. Set before the first launch.
inline const char* instrumentation_flag = nullptr;

/// Finds or compiles the machine code for a block shape, so that a launch can report `Fault::Compile` at once.
Status prepare(KernelCode& kernel, std::array<uint32_t, 3> block);

/// Runs every block, on the calling thread and on idle workers, and returns when all have ended.
/// Many threads may call it at once; a grid that waits for another lets it run.
Status run_grid(const Grid& grid);

/// Calls `body(begin, end)` on pieces of `[0, count)` no smaller than `grain`, on the caller and on idle workers.
void parallel_for(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body);

/// How many threads run kernels: `HEDDLE_CPU_THREADS`, else what CPU affinity and the cgroup's quota allow.
unsigned worker_count();

/// The vector instruction set that kernels are compiled for. Fails if `HEDDLE_CPU_ISA` names one the CPU lacks.
Result<std::string> vector_isa_name();

/// Knows what the process's addresses are for. It is called in a signal handler.
class FaultAdvisor {
 public:
  virtual ~FaultAdvisor() = default;
  /// Whether the access will succeed if it is made again.
  virtual bool repair(uintptr_t address) = 0;
  /// A fault outside a kernel is about to go to the program's own handler, or to end the process.
  virtual void explain(uintptr_t address) = 0;
};

/// Puts the engine's handler of memory faults ahead of any that the program has set since the last call.
void catch_memory_faults(FaultAdvisor* advisor = nullptr);

/// Memory is about to be shared, so from now on every atomic takes its lock.
void expect_atomics_of_other_processes();

/// The rate of `clock64`, in kHz.
inline constexpr int kClockRateKhz = 1'000'000;

}  // namespace heddle::cpu
