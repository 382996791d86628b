// A module on a CPU device: storage for its variables, and its kernels.
#pragma once

#include "backend/cpu/cpu_context.h"
#include "backend/cpu/engine.h"

namespace heddle::cpu {

class CpuModule final : public backend::Module, public std::enable_shared_from_this<CpuModule> {
 public:
  explicit CpuModule(const DeviceShare& device) : device(device) {}

  static Result<std::shared_ptr<backend::Module>> load(DeviceShare& device,
                                                       const std::shared_ptr<backend::Image>& image);

  Result<std::shared_ptr<backend::Kernel>> kernel(const ptx::Function& function) override;
  Result<backend::Address> variable(size_t index) override;
  Status bind_reference(size_t index, const backend::TextureSpec& spec, bool is_surface) override;

  const std::shared_ptr<backend::Image>& image() const { return image_; }
  const ptx::Module& declarations() const { return image_->declarations; }
  const std::vector<uint64_t>& addresses() const { return addresses_; }
  ModuleCode& code() const;

  const DeviceShare& device;

 private:
  std::shared_ptr<backend::Image> image_;
  std::vector<uint64_t> addresses_;
  std::vector<std::unique_ptr<Buffer>> storage_;
  std::mutex mutex_;
  std::unordered_map<size_t, std::shared_ptr<uint64_t>> bound_textures_;
};

class CpuKernel final : public backend::Kernel {
 public:
  CpuKernel(std::shared_ptr<CpuModule> module, const ptx::Function& function);

  Result<cudaFuncAttributes> attributes() override;
  // The core keeps a kernel's settings, and none of them changes how a CPU runs it.
  Status set_attribute(cudaFuncAttribute, int) override { return {}; }
  Status set_cache_preference(cudaFuncCache) override { return {}; }
  Result<int> resident_blocks(int threads, size_t dynamic_shared_bytes) override;
  Result<int> resident_clusters(const backend::Launch& launch) override;
  Result<int> largest_cluster(const backend::Launch& launch) override;
  Status prepare(const backend::Dimensions& block) override;

  int max_threads() const;

  const std::shared_ptr<CpuModule> module;
  const ptx::Function& function;
  KernelCode& code;
};

}  // namespace heddle::cpu
