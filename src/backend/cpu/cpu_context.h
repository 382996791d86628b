// A context on a CPU device, and the objects that belong to it.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "backend/backend.h"
#include "backend/cpu/address_space.h"
#include "backend/cpu/timeline.h"
#include "support/gpu_models.h"

namespace heddle::cpu {

inline constexpr int kSharedBytesPerBlock = models::kStaticSharedBytes;

/// What the contexts of one device share.
struct DeviceShare {
  /// Programs size cooperative grids for a real GPU, and the smallest that they are written for has about 20.
  uint32_t sm_count() const { return std::max(workers, 20U); }
  /// Each block that waits for another holds a thread of the process, so 8.0, which most programs get, claims few.
  int blocks_per_sm() const { return model.capability == models::kOldestOnCpu ? 8 : int(model.blocks_per_sm); }
  int threads_per_sm() const { return int(model.warps_per_sm) * 32; }
  int most_shared_bytes() const { return int(model.shared_bytes_per_sm - model.reserved_shared_bytes); }
  bool has_clusters() const { return model.capability >= models::kFirstWithClusters; }

  models::Architecture model = models::architecture(models::kOldestOnCpu);
  uint32_t workers = 1;
  size_t total_bytes = 0;
  std::atomic<size_t> used_bytes{0};
};

/// Memory that counts against a device until it is destroyed.
class Buffer {
 public:
  static Result<std::unique_ptr<Buffer>> create(DeviceShare& device, size_t bytes, Visibility visibility);
  Buffer(const Buffer&) = delete;
  ~Buffer();

  backend::Address address() const { return address_; }
  std::byte* bytes() const { return AddressSpace::get().bytes_at(address_); }

 private:
  Buffer(DeviceShare& device, backend::Address address, size_t size, Visibility visibility)
      : device_(device), address_(address), size_(size), visibility_(visibility) {}

  DeviceShare& device_;
  backend::Address address_;
  size_t size_;
  Visibility visibility_;
};

/// Texels in rows with no padding.
class CpuArray final : public backend::Array {
 public:
  CpuArray(const backend::ArrayShape& shape, std::unique_ptr<Buffer> buffer)
      : Array(shape), buffer(std::move(buffer)) {}

  size_t pitch() const { return shape.extent.width * backend::texel_bytes(shape.format); }
  size_t slice_rows() const { return std::max<size_t>(shape.extent.height, 1); }

  const std::unique_ptr<Buffer> buffer;
};

class CpuContext final : public backend::Context, public LaneOwner, public std::enable_shared_from_this<CpuContext> {
 public:
  explicit CpuContext(DeviceShare& device) : device_(device) {}

  Status health() override;
  Status synchronize() override;
  void close() override;
  Result<size_t> limit(cudaLimit limit) override;
  Status set_limit(cudaLimit limit, size_t value) override;
  // The devices share one address space, and their memory never moves.
  Status set_peer_access(Context&, bool) override { return {}; }
  Status advise(backend::Address, size_t, cudaMemoryAdvise, int) override { return {}; }
  Status prefetch(backend::Address, size_t, int, backend::Queue&) override { return {}; }

  Result<backend::Address> allocate(backend::MemoryKind kind, size_t bytes, unsigned flags) override;
  Status release(backend::MemoryKind kind, backend::Address address, size_t bytes) override;
  Result<backend::Address> register_memory(backend::Address host, size_t bytes, unsigned flags) override;
  Result<backend::MemoryInfo> memory_info() override;
  Result<backend::SharingHandle> export_memory(backend::Address address, size_t bytes) override;
  Result<std::pair<backend::Address, size_t>> import_memory(const backend::SharingHandle& handle) override;
  Status close_imported(backend::Address address) override;
  Result<std::shared_ptr<backend::Queue>> create_queue(backend::QueueKind kind, int priority) override;
  Result<std::shared_ptr<backend::Marker>> create_marker(unsigned event_flags) override;
  Result<std::shared_ptr<backend::Marker>> import_marker(const backend::SharingHandle& handle) override;
  Result<std::shared_ptr<backend::Module>> load(const std::shared_ptr<backend::Image>& image) override;
  std::shared_ptr<backend::Graph> create_graph() override;
  Result<backend::Levels> create_array(const backend::ArrayShape& shape, unsigned mipmap_levels) override;
  Result<std::shared_ptr<uint64_t>> create_texture(const backend::TextureSpec& spec, bool is_surface) override;

  void execute(const backend::Command& command, CommandObserver* observer) override;

  DeviceShare& device() const { return device_; }
  size_t limit_value(cudaLimit limit) const { return limits_[limit]; }

  /// Keeps a kernel's text until the next synchronisation.
  void print(std::string_view text);
  /// What every synchronisation ends with: shows that text, and reports a fault.
  Status after_waiting();

  /// `malloc` and `free` in a kernel. The heap is made on first use; an address of 0 means that it is full.
  backend::Address heap_allocate(size_t bytes);
  bool heap_release(backend::Address address);

 private:
  DeviceShare& device_;
  std::array<std::atomic<size_t>, cudaLimitPersistingL2CacheSize + 1> limits_{1024, 8650752, 8 << 20, 2, 2048, 64, 0};
  std::atomic<int> fault_{cudaSuccess};

  std::mutex mutex_;  ///< Guards what follows.
  std::unordered_map<backend::Address, std::unique_ptr<Buffer>> buffers_;
  std::deque<std::string> printed_;
  size_t printed_bytes_ = 0;
  bool printed_too_much_ = false;
  std::unique_ptr<Buffer> heap_;
  RangeAllocator heap_ranges_;
  std::unordered_map<backend::Address, size_t> heap_blocks_;
};

}  // namespace heddle::cpu
