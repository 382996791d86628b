// What the runtime's core needs from a kind of device. Every object here is safe to use from many threads, and keeps
// alive what it depends on. A failure's code is a `cudaError_t`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/commands.h"
#include "backend/errors.h"
#include "ptx/module.h"

namespace heddle::backend {

/// Device code, ready to be loaded into any number of contexts.
struct Image {
  std::string ptx;
  std::string gpu_ptx;  ///< The same code tuned for a GPU, or empty.
  std::string home;     ///< See `image::Image`.
  bool debug = false;
  ptx::Module declarations;
  std::shared_ptr<void> loaded;             ///< Whatever the back end shares between those contexts.
  bool is_unchecked = false;                ///< Given at run time, so a fault in a function's body must fail the load.
  std::vector<std::string> hollow_kernels;  ///< See `image::Code`.
};

struct ArrayShape {
  cudaChannelFormatDesc format{};
  cudaExtent extent{};  ///< In texels. A dimension that the array lacks is 0.
  unsigned flags = 0;

  /// Layers and the faces of a cube do not shrink from one mipmap level to the next.
  bool is_stacked() const { return flags & (cudaArrayLayered | cudaArrayCubemap); }
  size_t slices_per_layer() const { return flags & cudaArrayCubemap ? 6 : 1; }
  ArrayShape level(unsigned index) const;
};

inline size_t texel_bytes(const cudaChannelFormatDesc& format) {
  return (format.x + format.y + format.z + format.w) / 8;
}

class Array {
 public:
  explicit Array(const ArrayShape& shape) : shape(shape) {}
  virtual ~Array() = default;

  const ArrayShape shape;
};

/// An array, or with several levels a mipmap.
using Levels = std::vector<std::shared_ptr<Array>>;

struct TextureSpec {
  cudaResourceDesc resource{};
  Levels levels;  ///< Stands for the handle in `resource`, unless that is linear memory.
  cudaTextureDesc sampling{};
  std::optional<cudaResourceViewDesc> view;  ///< Of `levels`.
};

class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual Result<cudaFuncAttributes> attributes() = 0;
  virtual Status set_attribute(cudaFuncAttribute attribute, int value) = 0;
  virtual Status set_cache_preference(cudaFuncCache preference) = 0;
  virtual Result<int> resident_blocks(int threads, size_t dynamic_shared_bytes) = 0;
  /// How many clusters of the launch's shape the device holds at once.
  virtual Result<int> resident_clusters(const Launch& launch) = 0;
  /// The most blocks, of the launch's size, that one cluster can have.
  virtual Result<int> largest_cluster(const Launch& launch) = 0;
  /// Whether it also takes blocks that are too large for the registers that `attributes` reports.
  virtual bool takes_any_block() { return false; }
  /// Does ahead of a launch what could fail for this block shape.
  virtual Status prepare(const Dimensions& block) = 0;
};

class Module {
 public:
  virtual ~Module() = default;
  virtual Result<std::shared_ptr<Kernel>> kernel(const ptx::Function& function) = 0;
  /// The address of `Image::declarations.variables[index]`.
  virtual Result<Address> variable(size_t index) = 0;
  /// Points a texture or surface reference at a resource, for later launches.
  virtual Status bind_reference(size_t index, const TextureSpec& spec, bool is_surface) = 0;
};

/// What another process needs to open memory or a marker.
struct SharingHandle {
  char bytes[CUDA_IPC_HANDLE_SIZE];
};

/// A point in a queue's work. It is complete until first recorded.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual Status query() = 0;
  virtual Status synchronize() = 0;
  virtual Result<float> milliseconds_since(Marker& start) = 0;
  /// Requires that it was made with `cudaEventInterprocess`.
  virtual Result<SharingHandle> share() = 0;
};

/// The legacy queue and the blocking queues of one context wait for each other's earlier work.
enum class QueueKind { Legacy, Blocking, NonBlocking };

/// Work that is pending when a queue is destroyed still runs.
class Queue {
 public:
  virtual ~Queue() = default;
  virtual Status submit(Command command) = 0;
  virtual Status record(Marker& marker) = 0;
  virtual Status wait(Marker& marker) = 0;
  virtual Status query() = 0;
  virtual Status synchronize() = 0;
};

struct MemoryInfo {
  size_t free = 0, total = 0;
};

class Graph;

class Context {
 public:
  virtual ~Context() = default;
  /// The fault that has ended the context's useful life, or success.
  virtual Status health() = 0;
  virtual Status synchronize() = 0;
  /// Lets go of the device. The context's objects may then only be destroyed.
  virtual void close() = 0;
  /// Makes this the calling thread's context in NVIDIA's driver. False if it is not a GPU's.
  virtual Result<bool> enter_driver() { return false; }
  /// A function of NVIDIA's driver, to call after `enter_driver`. Null if there is none.
  virtual void* driver_function(const char* /*symbol*/) { return nullptr; }
  virtual Result<size_t> limit(cudaLimit limit) = 0;
  virtual Status set_limit(cudaLimit limit, size_t value) = 0;
  virtual Status set_peer_access(Context& peer, bool enabled) = 0;

  /// `flags` are those of `cudaHostAlloc`, `cudaMallocManaged` or `cudaHostRegister`.
  virtual Result<Address> allocate(MemoryKind kind, size_t bytes, unsigned flags) = 0;
  virtual Status release(MemoryKind kind, Address address, size_t bytes) = 0;
  /// Gives the address by which kernels reach the memory. `release` undoes it.
  virtual Result<Address> register_memory(Address host, size_t bytes, unsigned flags) = 0;
  virtual Result<MemoryInfo> memory_info() = 0;
  /// May wait for the context's work.
  virtual Result<SharingHandle> export_memory(Address address, size_t bytes) = 0;
  /// Gives an address and a size. Each call needs one of `close_imported`.
  virtual Result<std::pair<Address, size_t>> import_memory(const SharingHandle& handle) = 0;
  virtual Status close_imported(Address address) = 0;
  /// Hints for managed memory. `device` may be `cudaCpuDeviceId`.
  virtual Status advise(Address address, size_t bytes, cudaMemoryAdvise advice, int device) = 0;
  virtual Status prefetch(Address address, size_t bytes, int device, Queue& queue) = 0;

  virtual Result<std::shared_ptr<Queue>> create_queue(QueueKind kind, int priority) = 0;
  virtual Result<std::shared_ptr<Marker>> create_marker(unsigned event_flags) = 0;
  virtual Result<std::shared_ptr<Marker>> import_marker(const SharingHandle& handle) = 0;
  virtual Result<std::shared_ptr<Module>> load(const std::shared_ptr<Image>& image) = 0;
  /// It needs `Graph::update` before its first launch.
  virtual std::shared_ptr<Graph> create_graph() = 0;

  /// `mipmap_levels` is 0 for a plain array.
  virtual Result<Levels> create_array(const ArrayShape& shape, unsigned mipmap_levels) = 0;
  /// The handle that kernels use, valid for as long as the pointer lives.
  virtual Result<std::shared_ptr<uint64_t>> create_texture(const TextureSpec& spec, bool is_surface) = 0;
};

class VirtualMemory;

class Device {
 public:
  virtual ~Device() = default;
  virtual std::string name() = 0;
  virtual cudaUUID_t uuid() = 0;
  virtual bool is_cpu() { return false; }
  virtual size_t total_memory() = 0;
  virtual Result<int> attribute(cudaDeviceAttr attribute) = 0;
  virtual Result<int> peer_attribute(cudaDeviceP2PAttr attribute, Device& peer) = 0;
  /// Stream priorities run from 0 down to this.
  virtual int greatest_priority() = 0;
  virtual VirtualMemory& virtual_memory() = 0;
  /// The primary context is the one that other CUDA software in the process shares.
  virtual Result<std::shared_ptr<Context>> open(bool primary, unsigned flags) = 0;
};

using Devices = std::vector<std::unique_ptr<Device>>;

/// The devices that `HEDDLE_DEVICE` chooses. There is at least one. A CPU takes on `cpu_capability`, unless
/// `HEDDLE_CPU_ARCH` names another.
Result<Devices> find_devices(int cpu_capability);

Result<Devices> find_cpu_devices(int capability);
Result<Devices> find_gpu_devices();

}  // namespace heddle::backend
