// What a kernel compiled for the CPU and the runtime that loads it agree on.
//
// A compiled kernel is a shared object that exports `heddle_kernel_info` and one entry point. It lives only in the
// kernel cache. But a program that links the runtime statically asks whichever compiler is installed for its own
// `kKernelAbiVersion`, so a release that changes anything in abi/ must raise that, and still serve the earlier ones.
//
// Version 1 lacks the last fields of `Launch` and `Worker`, so its kernels have no guards (compiler/guards/).
#pragma once

#include <cstddef>
#include <cstdint>

#include "abi/cooperation_abi.h"
#include "abi/event.h"

namespace heddle::abi {

inline constexpr uint32_t kKernelAbiVersion = 2;
inline constexpr uint32_t kOldestKernelAbiVersion = 1;
inline constexpr uint32_t kWarpSize = 32;
inline constexpr uint32_t kMaxBlockThreads = 1024;

inline constexpr char kInfoSymbol[] = "heddle_kernel_info";
inline constexpr char kRunBlocksSymbol[] = "heddle_run_blocks";
inline constexpr char kRunThreadSymbol[] = "heddle_run_thread";

enum class Scheduler : uint32_t { Simd, Coroutine };

/// How a kernel updates memory that other blocks can reach.
enum class Atomics : uint32_t { None, Locked, PlainIfAlone };

struct KernelInfo {
  uint32_t abi_version;
  Scheduler scheduler;
  uint64_t scratch_bytes;    ///< The size of `Worker::scratch` that the kernel needs.
  uint32_t batch_blocks;     ///< Blocks that the kernel likes to be given at once, and slots of shared memory it needs.
  uint32_t may_wait;         ///< It can wait for other blocks, so hand them out one at a time, in order.
  char reason[212];          ///< Why it needs the coroutine scheduler. To version 1 the rest are its last bytes.
  uint16_t flushes;          ///< It must run in the mode in which x86 flushes subnormal operands and results.
  uint16_t recurses;         ///< It is SIMD code that needs a deep stack, and `Worker::stack_limit`.
  uint16_t waits_in_engine;  ///< It is SIMD code that calls `Worker::arrive` and its kin, so give it a block at a time.
  uint16_t spans_cluster;    ///< Its blocks wait for others of their cluster, or reach their shared memory.
  Atomics atomics;
};

/// What a thread asks of the runtime. Pointers are generic device addresses.
enum class Service : uint32_t {
#define HEDDLE_SERVICE(name, ptx_function) name,
#include "abi/services.def"
};

inline constexpr int kServiceArguments = 12;

struct ServiceCall {
  uint64_t arguments[kServiceArguments];
  uint64_t results[2];
  uint32_t block[3];  ///< The caller's `blockIdx`.
  uint32_t thread;    ///< The caller's linear index in its block.
};

/// A rule of the GPU's that a CPU would not enforce, so that a kernel has tests for it.
enum class Violation : uint32_t {
  MisalignedAddress,
  LocalOverrun,
  StackOverflow,
  ExcessArrival,
  PeerAddress,
  DeepRecursion
};

/// Constant while a launch runs.
struct Launch {
  const std::byte* parameters;
  const uint64_t* variables;  ///< The device address of each of `ptx::Module::variables`, by index.
  int64_t memory_offset;      ///< A generic, global, constant or local address plus this is where the bytes lie.
  uint64_t grid_id;
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t dynamic_shared_bytes;
  uint32_t shared_stride;  ///< Static plus dynamic shared memory, rounded up to 128 bytes.
  uint32_t sm_count;
  uint32_t cooperative;
  uint32_t stack_bytes;        ///< `cudaLimitStackSize`
  uint32_t grid_workspace[2];  ///< `%envreg1` and `%envreg2`: the high and low halves of an address, if cooperative.
  uint32_t cluster[4];         ///< Its shape, and then whether the launch or the kernel asked for one.
};

/// One worker's view of a launch.
struct Worker {
  const Launch* launch;
  std::byte* shared;   ///< `batch_blocks` slots, `shared_stride` apart. Aligned to 1,024 bytes.
  std::byte* scratch;  ///< Local memory, and registers kept across barriers. Page aligned.
  uint32_t sm_id;
  /// May not return: a trap or a failed assertion unwinds the worker.
  void (*service)(Worker*, Service, ServiceCall*);
  /// Called on each trip of a loop that may be waiting for another block, another stream or the host.
  void (*poll)(Worker*);
  /// Called only by instrumented kernels, which a worker runs a block at a time. Returns a bit for each lane.
  uint32_t (*event)(Worker*, const WarpEvent*);
  /// Ends the kernel, from any stack. `bytes` is the size of the access.
  void (*fault)(Worker*, Violation, uint32_t bytes);
  uint32_t is_alone;     ///< No other thread makes atomics until this call of the kernel returns.
  uint64_t locks_saved;  ///< The kernel counts here the updates that it made plainly for that reason, from 0.

  // The engine keeps the barriers of a coroutine kernel, and of one that `waits_in_engine`.
  /// `threads` is 0 for the whole block. `votes` is how many of the warp's predicates hold, or `kOnlyArrives`.
  void (*arrive)(Worker*, uint32_t warp, uint32_t barrier, uint32_t threads, int32_t votes);
  /// The votes of all who met at the warp's barrier, or `kStillWaits`. Other warps must run before it asks again.
  int32_t (*pass)(Worker*, uint32_t warp);
  void (*leave)(Worker*, uint32_t warp);
  /// Called on each trip of a loop that does nothing but wait for the mbarrier at this offset in shared memory.
  void (*await)(Worker*, uint32_t warp, int32_t mbarrier, uint32_t is_first);
  void (*multiply)(Worker*, uint32_t warp, Product*);

  const std::byte* stack_limit;  ///< For a kernel that `recurses`. There are `kStackReserve` more bytes below it.
};

inline constexpr int64_t kStackReserve = 4 << 20;

/// The SIMD scheduler's entry point. Runs `count` blocks, from the one with linear index `first`.
using RunBlocks = void (*)(Worker*, uint64_t first, uint64_t count);

}  // namespace heddle::abi
