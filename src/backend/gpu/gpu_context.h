// The back end over NVIDIA's driver. Its error codes and flags have the runtime API's values, so most pass through.
#pragma once

#include <cuda.h>

#include <atomic>

#include "backend/backend.h"

namespace heddle::gpu {

struct Driver {
#define HEDDLE_DRIVER(name) decltype(&::name) name = nullptr;
#define HEDDLE_OLD_DRIVER(name, symbol, ...) CUresult (*name)(__VA_ARGS__) = nullptr;
#include "backend/gpu/driver.def"
  void* library = nullptr;  ///< For the functions that a driver may lack.
};

/// Filled by `find_gpu_devices`.
inline Driver driver;

inline void* pointer(backend::Address address) { return reinterpret_cast<void*>(address); }

inline Status check(CUresult result) { return result == CUDA_SUCCESS ? Status() : fail(cudaError_t(result)); }

class GpuContext final : public backend::Context, public std::enable_shared_from_this<GpuContext> {
 public:
  GpuContext(CUdevice device, CUcontext context, bool is_primary)
      : device_(device), context_(context), is_primary_(is_primary) {}

  /// Calls the driver in this context, and notes a fault.
  template <class Function, class... Arguments>
  Status call(Function function, Arguments... arguments) {
    if (closed_) return fail(cudaErrorContextIsDestroyed);
    HEDDLE_TRY(check(driver.cuCtxSetCurrent(context_)));
    return note(function(arguments...));
  }

  /// For the hint about a fault, which the driver does not tie to a kernel.
  void note_launch(const std::string& kernel) { last_kernel_ = &kernel; }
  void forget_launches() { last_kernel_ = nullptr; }

  Status health() override { return check(fault_); }
  Status synchronize() override { return call(driver.cuCtxSynchronize); }
  void close() override;
  Result<bool> enter_driver() override;
  void* driver_function(const char* symbol) override;
  Result<size_t> limit(cudaLimit limit) override;
  Status set_limit(cudaLimit limit, size_t value) override { return call(driver.cuCtxSetLimit, CUlimit(limit), value); }
  Status set_peer_access(Context& peer, bool enabled) override;
  Result<backend::Address> allocate(backend::MemoryKind kind, size_t bytes, unsigned flags) override;
  Status release(backend::MemoryKind kind, backend::Address address, size_t bytes) override;
  Result<backend::Address> register_memory(backend::Address host, size_t bytes, unsigned flags) override;
  Result<backend::MemoryInfo> memory_info() override;
  Result<backend::SharingHandle> export_memory(backend::Address address, size_t bytes) override;
  Result<std::pair<backend::Address, size_t>> import_memory(const backend::SharingHandle& handle) override;
  Status close_imported(backend::Address address) override;
  Status advise(backend::Address address, size_t bytes, cudaMemoryAdvise advice, int device) override;
  Status prefetch(backend::Address address, size_t bytes, int device, backend::Queue& queue) override;
  Result<std::shared_ptr<backend::Queue>> create_queue(backend::QueueKind kind, int priority) override;
  Result<std::shared_ptr<backend::Marker>> create_marker(unsigned event_flags) override;
  Result<std::shared_ptr<backend::Marker>> import_marker(const backend::SharingHandle& handle) override;
  Result<std::shared_ptr<backend::Module>> load(const std::shared_ptr<backend::Image>& image) override;
  std::shared_ptr<backend::Graph> create_graph() override;
  Result<backend::Levels> create_array(const backend::ArrayShape& shape, unsigned mipmap_levels) override;
  Result<std::shared_ptr<uint64_t>> create_texture(const backend::TextureSpec& spec, bool is_surface) override;

 private:
  Status note(CUresult result);

  const CUdevice device_;
  const CUcontext context_;
  const bool is_primary_;
  std::atomic<bool> closed_{false};
  std::atomic<CUresult> fault_{CUDA_SUCCESS};
  std::atomic<const std::string*> last_kernel_{nullptr};
};

/// A handle of the driver's, given back to `destroy` unless its context has closed first.
template <class Handle>
class Owned {
 public:
  Owned(GpuContext& context, Handle handle, CUresult (*destroy)(Handle))
      : context(context.shared_from_this()), handle(handle), destroy_(destroy) {}
  Owned(const Owned&) = delete;
  ~Owned() {
    if (destroy_) (void)context->call(destroy_, handle);
  }

  const std::shared_ptr<GpuContext> context;
  Handle handle;

 private:
  CUresult (*destroy_)(Handle);
};

class GpuArray final : public backend::Array, public Owned<CUarray> {
 public:
  GpuArray(const backend::ArrayShape& shape, GpuContext& context, CUarray handle,
           std::shared_ptr<Owned<CUmipmappedArray>> mipmap)
      : Array(shape), Owned(context, handle, mipmap ? nullptr : driver.cuArrayDestroy), mipmap(std::move(mipmap)) {}

  const std::shared_ptr<Owned<CUmipmappedArray>> mipmap;  ///< That it is a level of, or null.
};

std::unique_ptr<backend::VirtualMemory> create_virtual_memory(CUdevice device);
Status launch_kernel(const backend::Launch& launch, CUstream stream);

}  // namespace heddle::gpu
