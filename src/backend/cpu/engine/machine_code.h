// A kernel that has been compiled for one block shape and loaded.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "abi/quick_abi.h"
#include "backend/cpu/engine.h"

namespace heddle::cpu {

struct MachineCode;

/// Replaces a kernel's quick code by its tuned code. All of the threads that run the kernel call it.
class Tuner {
 public:
  /// One thread's time in one call of the quick code.
  struct Stay {
    int64_t since = 0;  ///< By `thread_cpu_nanoseconds`.
    uint32_t trips = 0;
    size_t resumptions_seen = 0;
  };

  virtual ~Tuner() = default;
  /// Counts time in the quick code. True if it is time to ask for the tuned code.
  virtual bool spend(int64_t nanoseconds) = 0;
  /// Null if the quick code is to go on. With `may_wait`, it waits for the compiler where that is worth while.
  virtual const MachineCode* tuned_code(bool may_wait) = 0;
  /// See `abi::QuickFrame::at_loop`. It may wait for the compiler.
  virtual abi::Resume at_loop(uint32_t loop, Stay& stay) = 0;
};

struct MachineCode {
  /// Sets `info`, `entry`, `quick` and `resume` from a library's symbols.
  void find_symbols(const std::function<void*(const char*)>& symbol) {
    info = static_cast<const abi::KernelInfo*>(symbol(abi::kInfoSymbol));
    assert(info && info->abi_version == abi::kKernelAbiVersion && "the compiler refuses other versions");
    entry = symbol(info->scheduler == abi::Scheduler::Simd ? abi::kRunBlocksSymbol : abi::kRunThreadSymbol);
    quick = static_cast<const abi::QuickProgram*>(symbol(abi::kQuickSymbol));
    resume = reinterpret_cast<abi::Resume>(symbol(abi::kResumeSymbol));
  }

  std::string name;  ///< As the user wrote it.
  const abi::KernelInfo* info = nullptr;
  void* entry = nullptr;  ///< An `abi::RunBlocks` or an `abi::RunThread`, as `info` says. Null if it has steps.
  const abi::QuickProgram* quick = nullptr;
  abi::Resume resume = nullptr;  ///< What a resumption has in place of an `entry`.
  Tuner* tuner = nullptr;        ///< Null for code that is never replaced.
  uint32_t static_shared_bytes = 0;
  /// What a block took in the latest launch, or 0. It tells whether the next is worth waking workers for.
  mutable std::atomic<int64_t> block_nanoseconds = 0;
};

/// `run_grid` with the code given, so `grid.kernel` is not used.
Status run_machine_code(const MachineCode& code, const Grid& grid);

}  // namespace heddle::cpu
