// A GPU's modules, kernels and textures.
#include <algorithm>
#include <map>

#include "abi/kernel_abi.h"
#include "backend/driver_formats.h"
#include "backend/gpu/full_blocks.h"
#include "backend/gpu/gpu_context.h"
#include "backend/gpu/launch_config.h"

namespace heddle::gpu {
namespace {

constexpr size_t kLogBytes = 4096;

GpuArray& first_level(const backend::TextureSpec& spec) { return static_cast<GpuArray&>(*spec.levels.front()); }

CUDA_RESOURCE_DESC driver_resource(const backend::TextureSpec& spec) {
  CUDA_RESOURCE_DESC result = backend::driver_resource(spec.resource);
  if (result.resType == CU_RESOURCE_TYPE_ARRAY) result.res.array.hArray = first_level(spec).handle;
  if (result.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)
    result.res.mipmap.hMipmappedArray = first_level(spec).mipmap->handle;
  return result;
}

class GpuModule final : public backend::Module, public Owned<CUmodule>, public std::enable_shared_from_this<GpuModule> {
 public:
  GpuModule(GpuContext& context, CUmodule handle, std::shared_ptr<backend::Image> image)
      : Owned(context, handle, driver.cuModuleUnload), image_(std::move(image)) {}
  ~GpuModule() override { context->forget_launches(); }

  Result<std::shared_ptr<backend::Kernel>> kernel(const ptx::Function& function) override;

  Result<CUfunction> function(const std::string& name) {
    CUfunction found = nullptr;
    HEDDLE_TRY(context->call(driver.cuModuleGetFunction, &found, handle, name.c_str()));
    return found;
  }

  /// Of each kernel that has a twin, the most threads that it takes itself. See full_blocks.h.
  std::map<const ptx::Function*, int> twinned;

  Result<backend::Address> variable(size_t index) override {
    CUdeviceptr address = 0;
    HEDDLE_TRY(context->call(driver.cuModuleGetGlobal, &address, nullptr, handle, name_of(index)));
    return address;
  }

  Status bind_reference(size_t index, const backend::TextureSpec& spec, bool is_surface) override {
    CUDA_RESOURCE_DESC resource = driver_resource(spec);
    if (is_surface) {
      CUsurfref surface = nullptr;
      HEDDLE_TRY(context->call(driver.get_surface_reference, &surface, handle, name_of(index)));
      return context->call(driver.set_surface_array, surface, resource.res.array.hArray, 0);
    }
    CUtexref texture = nullptr;
    CUDA_TEXTURE_DESC sampling = backend::driver_sampling(spec.sampling);
    HEDDLE_TRY(context->call(driver.get_texture_reference, &texture, handle, name_of(index)));
    HEDDLE_TRY(context->call(driver.set_texture_flags, texture, sampling.flags));
    HEDDLE_TRY(context->call(driver.set_filter_mode, texture, sampling.filterMode));
    HEDDLE_TRY(context->call(driver.cuTexRefSetBorderColor, texture, sampling.borderColor));
    for (int axis = 0; axis < 3; ++axis)
      HEDDLE_TRY(context->call(driver.set_address_mode, texture, axis, sampling.addressMode[axis]));
    if (resource.resType == CU_RESOURCE_TYPE_ARRAY)
      return context->call(driver.set_texture_array, texture, resource.res.array.hArray, CU_TRSA_OVERRIDE_FORMAT);
    if (resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
      HEDDLE_TRY(context->call(driver.cuTexRefSetMipmapFilterMode, texture, sampling.mipmapFilterMode));
      HEDDLE_TRY(context->call(driver.cuTexRefSetMipmapLevelBias, texture, sampling.mipmapLevelBias));
      HEDDLE_TRY(context->call(driver.cuTexRefSetMipmapLevelClamp, texture, sampling.minMipmapLevelClamp,
                               sampling.maxMipmapLevelClamp));
      HEDDLE_TRY(context->call(driver.cuTexRefSetMaxAnisotropy, texture, sampling.maxAnisotropy));
      return context->call(driver.cuTexRefSetMipmappedArray, texture, resource.res.mipmap.hMipmappedArray,
                           CU_TRSA_OVERRIDE_FORMAT);
    }
    if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
      const auto& pitched = resource.res.pitch2D;
      CUDA_ARRAY_DESCRIPTOR shape{pitched.width, pitched.height, pitched.format, pitched.numChannels};
      return context->call(driver.set_texture_address_2d, texture, &shape, pitched.devPtr, pitched.pitchInBytes);
    }
    const auto& linear = resource.res.linear;
    size_t offset = 0;
    HEDDLE_TRY(context->call(driver.set_texture_format, texture, linear.format, linear.numChannels));
    return context->call(driver.set_texture_address, &offset, texture, linear.devPtr, linear.sizeInBytes);
  }

 private:
  const char* name_of(size_t index) const { return image_->declarations.variables[index].name.c_str(); }

  std::shared_ptr<backend::Image> image_;
};

class GpuKernel final : public backend::Kernel {
 public:
  GpuKernel(std::shared_ptr<GpuModule> module, const ptx::Function& declaration, CUfunction handle, CUfunction twin)
      : module_(std::move(module)),
        context_(*module_->context),
        declaration_(declaration),
        handle_(handle),
        twin_(twin) {}

  Result<cudaFuncAttributes> attributes() override {
    int values[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT + 1] = {};
    for (size_t index = 0; index < std::size(values); ++index)
      HEDDLE_TRY(context_.call(driver.cuFuncGetAttribute, &values[index], CUfunction_attribute(index), handle_));
    auto [threads, shared, constant, local, registers, ptx, binary, cache_mode, dynamic_shared, carveout] = values;
    return cudaFuncAttributes{size_t(shared), size_t(constant), size_t(local),  threads, registers, ptx,
                              binary,         cache_mode,       dynamic_shared, carveout};
  }

  Status set_attribute(cudaFuncAttribute attribute, int value) override {
    if (twin_) HEDDLE_TRY(context_.call(driver.cuFuncSetAttribute, twin_, CUfunction_attribute(attribute), value));
    return context_.call(driver.cuFuncSetAttribute, handle_, CUfunction_attribute(attribute), value);
  }
  Status set_cache_preference(cudaFuncCache preference) override {
    if (twin_) HEDDLE_TRY(context_.call(driver.cuFuncSetCacheConfig, twin_, CUfunc_cache(preference)));
    return context_.call(driver.cuFuncSetCacheConfig, handle_, CUfunc_cache(preference));
  }

  Result<int> resident_blocks(int threads, size_t dynamic_shared_bytes) override {
    int blocks = 0;
    HEDDLE_TRY(context_.call(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, handle_for(threads), threads,
                             dynamic_shared_bytes));
    return blocks;
  }

  Result<int> resident_clusters(const backend::Launch& launch) override {
    return ask_about_clusters("cuOccupancyMaxActiveClusters", launch);
  }
  Result<int> largest_cluster(const backend::Launch& launch) override {
    return ask_about_clusters("cuOccupancyMaxPotentialClusterSize", launch);
  }

  bool takes_any_block() override { return twin_; }

  // The driver compiled it with its module.
  Status prepare(const backend::Dimensions&) override { return {}; }

  Status launch(const backend::Launch& launch, CUstream stream) {
    std::vector<void*> arguments;
    arguments.reserve(declaration_.parameters.size());
    for (const ptx::Variable& parameter : declaration_.parameters)
      arguments.push_back(const_cast<std::byte*>(launch.parameters.data()) + parameter.offset);
    auto start = [&](auto function, auto... rest) {
      const backend::Dimensions &grid = launch.grid, &block = launch.block;
      return context_.call(function, handle_for(int(block[0] * block[1] * block[2])), grid[0], grid[1], grid[2],
                           block[0], block[1], block[2], launch.dynamic_shared_bytes, stream, arguments.data(),
                           rest...);
    };
    // Only a GPU of 9.0 gets either, and its driver has the function.
    if (launch.is_cluster_explicit || launch.may_start_early) {
      static auto* extended =
          reinterpret_cast<decltype(&cuLaunchKernelEx)>(context_.driver_function("cuLaunchKernelEx"));
      LaunchConfig config(launch, stream);
      HEDDLE_TRY(
          context_.call(extended, &config, handle_for(int(backend::volume(launch.block))), arguments.data(), nullptr));
    } else {
      HEDDLE_TRY(launch.cooperative ? start(driver.cuLaunchCooperativeKernel) : start(driver.cuLaunchKernel, nullptr));
    }
    context_.note_launch(declaration_.name);
    return {};
  }

 private:
  Result<int> ask_about_clusters(const char* symbol, const backend::Launch& launch) {
    auto* ask = reinterpret_cast<decltype(&cuOccupancyMaxActiveClusters)>(context_.driver_function(symbol));
    LaunchConfig config(launch, nullptr);
    int answer = 0;
    HEDDLE_TRY(context_.call(ask, &answer, handle_for(int(backend::volume(launch.block))), &config));
    return answer;
  }

  CUfunction handle_for(int threads) const {
    return twin_ && threads > module_->twinned.at(&declaration_) ? twin_ : handle_;
  }

  std::shared_ptr<GpuModule> module_;
  GpuContext& context_;
  const ptx::Function& declaration_;
  CUfunction handle_, twin_;
};

Result<std::shared_ptr<backend::Kernel>> GpuModule::kernel(const ptx::Function& function) {
  HEDDLE_ASSIGN(CUfunction found, this->function(function.name));
  HEDDLE_ASSIGN(CUfunction twin, twinned.contains(&function) ? this->function(twin_name(function)) : CUfunction());
  return {std::make_shared<GpuKernel>(shared_from_this(), function, found, twin)};
}

Result<std::shared_ptr<GpuModule>> load_text(GpuContext& context, const std::string& text,
                                             const std::shared_ptr<backend::Image>& image) {
  char log[kLogBytes] = {};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(kLogBytes - 1)};
  CUmodule module = nullptr;
  Status status = context.call(driver.cuModuleLoadDataEx, &module, text.c_str(), std::size(options), options, values);
  if (status.ok()) return std::make_shared<GpuModule>(context, module, image);
  HEDDLE_TRY(context.health());
  std::string reason = *log ? log : error_text(status.code()) ? error_text(status.code()) : "no reason given";
  return refuse(cudaError_t(status.code()),
                "the GPU's driver refused the device code: " + reason.substr(0, reason.find('\n')));
}

/// The driver API can link NVIDIA's device runtime only from a toolkit's library.
bool uses_device_runtime(const ptx::Module& module) {
  return std::ranges::any_of(module.functions, [](const ptx::Function& function) {
    return !function.is_defined && function.name.starts_with("__heddle_");
  });
}

}  // namespace

Status launch_kernel(const backend::Launch& launch, CUstream stream) {
  return static_cast<GpuKernel&>(*launch.kernel).launch(launch, stream);
}

Result<std::shared_ptr<backend::Module>> GpuContext::load(const std::shared_ptr<backend::Image>& image) {
  if (uses_device_runtime(image->declarations))
    return refuse(cudaErrorNotSupported,
                  "dynamic parallelism (launching kernels or calling the runtime from a kernel) is not supported on a "
                  "GPU; set HEDDLE_DEVICE=cpu");
  const std::string& text = image->gpu_ptx.empty() ? image->ptx : image->gpu_ptx;
  HEDDLE_ASSIGN(std::shared_ptr<GpuModule> module, load_text(*this, text, image));

  // Only the driver knows how many registers a kernel takes, so a module that needs twins is loaded twice.
  std::map<const ptx::Function*, int> twinned;
  std::string twins;
  for (const ptx::Function& kernel : image->declarations.functions) {
    if (!may_need_twin(text, kernel)) continue;
    HEDDLE_ASSIGN(CUfunction handle, module->function(kernel.name));
    int threads = 0;
    HEDDLE_TRY(call(driver.cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, handle));
    std::string twin = threads < int(abi::kMaxBlockThreads) ? twin_text(text, kernel) : "";
    if (!twin.empty()) twinned[&kernel] = threads;
    twins += twin;
  }
  if (twins.empty()) return {module};
  // ptxas refuses a twin that calls a function with more registers than it may have. Its launches then fail by name.
  Result<std::shared_ptr<GpuModule>> with_twins = load_text(*this, text + twins, image);
  if (!with_twins.ok()) return {module};
  (*with_twins)->twinned = std::move(twinned);
  return {*with_twins};
}

Result<backend::Levels> GpuContext::create_array(const backend::ArrayShape& shape, unsigned mipmap_levels) {
  CUDA_ARRAY3D_DESCRIPTOR descriptor{shape.extent.width,
                                     shape.extent.height,
                                     shape.extent.depth,
                                     backend::driver_format(shape.format),
                                     backend::channel_count(shape.format),
                                     shape.flags};
  CUarray array = nullptr;
  if (mipmap_levels == 0) {
    HEDDLE_TRY(call(driver.cuArray3DCreate, &array, &descriptor));
    return backend::Levels{std::make_shared<GpuArray>(shape, *this, array, nullptr)};
  }
  CUmipmappedArray handle = nullptr;
  HEDDLE_TRY(call(driver.cuMipmappedArrayCreate, &handle, &descriptor, mipmap_levels));
  auto mipmap = std::make_shared<Owned<CUmipmappedArray>>(*this, handle, driver.cuMipmappedArrayDestroy);
  backend::Levels levels;
  for (unsigned level = 0; level < mipmap_levels; ++level) {
    HEDDLE_TRY(call(driver.cuMipmappedArrayGetLevel, &array, handle, level));
    levels.push_back(std::make_shared<GpuArray>(shape.level(level), *this, array, mipmap));
  }
  return levels;
}

Result<std::shared_ptr<uint64_t>> GpuContext::create_texture(const backend::TextureSpec& spec, bool is_surface) {
  CUDA_RESOURCE_DESC resource = driver_resource(spec);
  CUDA_TEXTURE_DESC sampling = backend::driver_sampling(spec.sampling);
  const auto* view = spec.view ? reinterpret_cast<const CUDA_RESOURCE_VIEW_DESC*>(&*spec.view) : nullptr;
  CUtexObject handle = 0;
  HEDDLE_TRY(is_surface ? call(driver.cuSurfObjectCreate, &handle, &resource)
                        : call(driver.cuTexObjectCreate, &handle, &resource, &sampling, view));
  auto object = std::make_shared<Owned<CUtexObject>>(
      *this, handle, is_surface ? driver.cuSurfObjectDestroy : driver.cuTexObjectDestroy);
  return std::shared_ptr<uint64_t>(new uint64_t(handle), [object](const uint64_t* number) { delete number; });
}

}  // namespace heddle::gpu
