// How a library that computes in host code, as cuBLAS and cuFFT do, puts its work in a stream.
#pragma once

#include <driver_types.h>

#include <cstddef>
#include <functional>
#include <memory>

#include "support/status.h"

namespace heddle::abi {

/// Rows of device memory.
struct Rows {
  const void* first = nullptr;
  size_t row_bytes = 0, count = 1, pitch = 0;
};

/// What work on a CPU device may use while its turn lasts.
class CpuWorkplace {
 public:
  virtual ~CpuWorkplace() = default;
  /// Where host code finds the first byte, or null if a kernel could not touch them all.
  virtual std::byte* reach(const Rows& rows, bool will_write) = 0;
  /// Calls `body(begin, end)` on pieces of `[0, count)` no smaller than `grain`, on the workers.
  virtual void parallel_for(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) = 0;
  virtual unsigned worker_count() = 0;
};

/// Only the member for the device's kind is called, and again for each launch of a graph that captured it.
/// A failure's code is a `cudaError_t`.
struct LibraryWork {
  /// Runs in its turn. A failure is the context's fault, as a kernel's is.
  std::function<Status(CpuWorkplace&)> run_on_cpu;
  /// Hands the work to NVIDIA's library, for a `CUstream` of the current context.
  std::function<Status(void* stream)> issue_on_gpu;
};

}  // namespace heddle::abi

extern "C" {
/// Opens the current context. On a GPU, also makes it the driver's current one, for NVIDIA's libraries.
cudaError_t __heddleEnterDevice(bool* is_gpu);
cudaError_t __heddleSubmitWork(cudaStream_t stream, const std::shared_ptr<const heddle::abi::LibraryWork>& work);
/// One line on stderr, under the runtime's rules for hints.
void __heddleHint(const char* text);
}
