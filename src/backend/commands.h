// The work that a stream can hold. The core has checked a command before a back end sees it.
#pragma once

#include <driver_types.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

namespace heddle::abi {
struct LibraryWork;
}

namespace heddle::backend {

class Array;
class Kernel;

/// A pointer as the program holds it.
using Address = uint64_t;
using Dimensions = std::array<uint32_t, 3>;

inline uint64_t volume(const Dimensions& sizes) { return uint64_t{sizes[0]} * sizes[1] * sizes[2]; }
inline bool divides(const Dimensions& part, const Dimensions& whole) {
  return volume(part) && whole[0] % part[0] == 0 && whole[1] % part[1] == 0 && whole[2] % part[2] == 0;
}

enum class MemoryKind : uint8_t { Pageable, Registered, Pinned, Managed, Device };

inline constexpr size_t kMaxParameterBytes = 32764;

struct Launch {
  std::shared_ptr<Kernel> kernel;
  Dimensions grid{}, block{};
  uint32_t dynamic_shared_bytes = 0;
  bool cooperative = false;
  std::vector<std::byte> parameters;
  const void* handle = nullptr;      ///< What the program calls the kernel.
  Dimensions cluster{1, 1, 1};       ///< In blocks. It divides the grid.
  bool is_cluster_explicit = false;  ///< The kernel or the launch gave that shape: `%is_explicit_cluster`.
  cudaClusterSchedulingPolicy cluster_policy = cudaClusterSchedulingPolicyDefault;
  /// A dependent launch: it may start before the kernel ahead of it in the queue has ended, but need not.
  bool may_start_early = false;
};

/// One end of a copy: pitched memory from `address`, or else `array` from `origin`, whose x is in bytes.
struct CopyEnd {
  MemoryKind kind = MemoryKind::Pageable;
  Address address = 0;
  size_t pitch = 0;
  size_t slice_rows = 0;
  std::shared_ptr<Array> array;
  cudaPos origin{};
};

struct Copy {
  CopyEnd to, from;
  cudaExtent extent{};  ///< The width is in bytes.
  /// As in a graph, pageable memory is touched when the copy's turn comes. Otherwise `submit` is done with it.
  bool deferred = false;
};

struct Fill {
  CopyEnd to;
  uint32_t value = 0;
  uint32_t element_bytes = 1;
  cudaExtent extent{};  ///< The width is in elements.
};

/// A host function, which a fault cancels; a callback, which is told of it; or a library's work.
struct HostCall {
  cudaHostFn_t function = nullptr;
  cudaStreamCallback_t callback = nullptr;
  cudaStream_t stream = nullptr;
  void* data = nullptr;
  std::shared_ptr<const abi::LibraryWork> work;

  void run(cudaError_t fault) const;
  static bool is_running_on_this_thread();
};

/// A write of a word of 4 or 8 bytes, or a wait until it compares with `value` in some way.
struct ValueStep {
  /// The waits have the numbers of `CUstreamWaitValue_flags`.
  enum class Action : uint8_t { AwaitAtLeast, AwaitEqual, AwaitAnyBit, AwaitNotAllBits, Write, Fence };

  bool is_wait() const { return action < Action::Write; }
  bool is_met_by(uint64_t word) const;

  Action action{};
  uint8_t bytes = 0;
  Address address = 0;  ///< As kernels know it.
  uint64_t value = 0;
};

struct ValueSteps {
  std::vector<ValueStep> steps;
};

using Command = std::variant<Launch, Copy, Fill, HostCall, ValueSteps>;

/// The limits that every device since compute capability 3.0 has.
inline bool is_valid_grid(const Dimensions& grid) {
  return grid[0] && grid[1] && grid[2] && grid[0] <= 0x7fffffff && grid[1] <= 65535 && grid[2] <= 65535;
}
inline bool is_valid_block(const Dimensions& block) {
  return block[0] && block[1] && block[2] && block[0] <= 1024 && block[1] <= 1024 && block[2] <= 64 &&
         block[0] * block[1] * block[2] <= 1024;
}

}  // namespace heddle::backend
