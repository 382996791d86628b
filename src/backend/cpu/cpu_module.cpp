#include "backend/cpu/cpu_module.h"

#include <algorithm>
#include <cstring>

#include "backend/cpu/texture.h"
#include "ptx/targets.h"

namespace heddle::cpu {
namespace {

/// What every context that loads an image shares. A managed variable has one address on all devices.
struct SharedByContexts {
  std::shared_ptr<ModuleCode> code;
  std::vector<std::unique_ptr<Buffer>> managed_storage;
  std::unordered_map<size_t, backend::Address> managed_addresses;
};

SharedByContexts& shared_part(const backend::Image& image) {
  return *static_cast<SharedByContexts*>(image.loaded.get());
}

/// No register file limits a CPU. With this many, neither does that of the device it describes.
constexpr int kNominalRegisters = 32;
constexpr uint64_t kLocalBytesPerThread = 512 << 10;

}  // namespace

Result<std::shared_ptr<backend::Module>> CpuModule::load(DeviceShare& device,
                                                         const std::shared_ptr<backend::Image>& image) {
  if (Status parsed = image->is_unchecked && !image->loaded
                          ? ptx::parse_for_own_target(image->ptx, models::kOldestOnCpu).status()
                          : Status();
      !parsed.ok())
    return refuse(cudaErrorInvalidPtx, "cannot load PTX: " + parsed.message());
  if (!image->loaded)
    image->loaded =
        std::make_shared<SharedByContexts>(SharedByContexts{load_code(image->ptx, image->home, image->debug)});
  SharedByContexts& shared = shared_part(*image);
  auto module = std::make_shared<CpuModule>(device);
  module->image_ = image;

  const std::vector<ptx::Variable>& variables = image->declarations.variables;
  std::vector<size_t> fresh;
  for (size_t index = 0; index < variables.size(); ++index) {
    const ptx::Variable& variable = variables[index];
    if (variable.linkage == ptx::Linkage::Extern) {
      return refuse(cudaErrorInvalidPtx, "the device variable " + quoted_name(variable.name) +
                                             " is defined nowhere; if another file defines it, build with -rdc=true");
    }
    if (auto known = shared.managed_addresses.find(index); known != shared.managed_addresses.end()) {
      module->addresses_.push_back(known->second);
      continue;
    }
    size_t bytes = std::max<size_t>(variable.size, sizeof(uint64_t));  // A texture reference holds a handle.
    size_t padding = variable.alignment > AddressSpace::kAlignment ? variable.alignment : 0;
    HEDDLE_ASSIGN(auto buffer, Buffer::create(device, bytes + padding,
                                              variable.managed ? Visibility::Both : Visibility::DeviceOnly));
    std::memset(buffer->bytes(), 0, bytes + padding);
    module->addresses_.push_back(round_up(buffer->address(), variable.alignment));
    if (variable.managed) shared.managed_addresses[index] = module->addresses_.back();
    (variable.managed ? shared.managed_storage : module->storage_).push_back(std::move(buffer));
    fresh.push_back(index);
  }
  for (size_t index : fresh)
    ptx::write_initial_value(variables[index], module->addresses_,
                             AddressSpace::get().bytes_at(module->addresses_[index]));
  module->addresses_.push_back(texture_descriptor_table());
  return {module};
}

ModuleCode& CpuModule::code() const { return *shared_part(*image_).code; }

Result<std::shared_ptr<backend::Kernel>> CpuModule::kernel(const ptx::Function& function) {
  if (function.declared_shared_bytes > kSharedBytesPerBlock) {
    return refuse(cudaErrorInvalidPtx,
                  "kernel " + quoted_name(function.name) + " declares " +
                      std::to_string(function.declared_shared_bytes) +
                      " bytes of shared memory, and the limit is 49152; dynamic shared memory can be larger");
  }
  return {std::make_shared<CpuKernel>(shared_from_this(), function)};
}

Result<backend::Address> CpuModule::variable(size_t index) { return addresses_[index]; }

Status CpuModule::bind_reference(size_t index, const backend::TextureSpec& spec, bool) {
  HEDDLE_ASSIGN(auto handle, publish_texture(spec));
  std::lock_guard lock(mutex_);
  std::memcpy(AddressSpace::get().bytes_at(addresses_[index]), handle.get(), sizeof *handle);
  bound_textures_[index] = std::move(handle);
  return {};
}

CpuKernel::CpuKernel(std::shared_ptr<CpuModule> module, const ptx::Function& function)
    : module(std::move(module)),
      function(function),
      code(kernel_code(this->module->code(), function.name, function.static_shared_bytes)) {}

int CpuKernel::max_threads() const {
  const backend::Dimensions& bound = function.required_threads[0] ? function.required_threads : function.max_threads;
  uint64_t threads = uint64_t{bound[0]} * std::max(bound[1], 1U) * std::max(bound[2], 1U);
  return int(threads ? std::min<uint64_t>(threads, abi::kMaxBlockThreads) : abi::kMaxBlockThreads);
}

Result<cudaFuncAttributes> CpuKernel::attributes() {
  cudaFuncAttributes attributes{};
  attributes.sharedSizeBytes = function.declared_shared_bytes;
  attributes.localSizeBytes = function.local_bytes;
  for (const ptx::Variable& variable : module->declarations().variables)
    if (variable.space == ptx::StateSpace::Constant) attributes.constSizeBytes += variable.size;
  attributes.maxThreadsPerBlock = max_threads();
  attributes.numRegs = kNominalRegisters;
  attributes.ptxVersion = int(module->declarations().target);
  attributes.binaryVersion = module->device.model.capability;
  attributes.maxDynamicSharedSizeBytes = kSharedBytesPerBlock - int(function.declared_shared_bytes);
  attributes.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  return attributes;
}

Result<int> CpuKernel::resident_blocks(int threads, size_t dynamic_shared_bytes) {
  const DeviceShare& device = module->device;
  if (threads > max_threads() || dynamic_shared_bytes > size_t(device.most_shared_bytes())) return 0;
  size_t shared_bytes =
      round_up(function.static_shared_bytes + dynamic_shared_bytes + device.model.reserved_shared_bytes,
               device.model.shared_granule);
  return std::min({device.blocks_per_sm(), int(device.threads_per_sm() / round_up(threads, abi::kWarpSize)),
                   int(device.model.shared_bytes_per_sm / shared_bytes)});
}

Result<int> CpuKernel::resident_clusters(const backend::Launch& launch) {
  HEDDLE_ASSIGN(int per_sm, resident_blocks(int(backend::volume(launch.block)), launch.dynamic_shared_bytes));
  return per_sm * int(module->device.sm_count()) / int(backend::volume(launch.cluster));
}

Result<int> CpuKernel::largest_cluster(const backend::Launch& launch) {
  HEDDLE_ASSIGN(int per_sm, resident_blocks(int(backend::volume(launch.block)), launch.dynamic_shared_bytes));
  return per_sm ? models::kMostClusterBlocks : 0;
}

Status CpuKernel::prepare(const backend::Dimensions& block) {
  if (function.local_bytes > kLocalBytesPerThread) {
    return refuse(cudaErrorInvalidValue, "kernel " + quoted_name(function.name) + " was not launched: it has " +
                                             std::to_string(function.local_bytes) +
                                             " bytes of local variables, and a thread's limit is 524288");
  }
  Status status = cpu::prepare(code, block);
  return status.ok() ? status : refuse(cudaErrorInvalidPtx, status.message());
}

}  // namespace heddle::cpu
