// The driver API: a kernel's attributes, its occupancy and its launches.
#include <cstring>

#include "runtime/driver_api/driver_call.h"
#include "runtime/driver_api/driver_state.h"

namespace heddle::runtime {
namespace {

static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));

constexpr int kWarpSize = 32;
/// The limit that the calls which stage a launch have always had.
constexpr size_t kMaxStagedBytes = 4096;

template <class Lambda>
CUresult on_function(CUfunction handle, Lambda body, Caller caller = {}) {
  return in_context(
      [&](Call& call) -> Status {
        HEDDLE_ASSIGN(FunctionRef function, find_function(call, handle));
        return body(call, function);
      },
      handle, caller);
}

/// Takes the kernel's function in the current context if that is on `ordinal`, else in the device's primary one.
template <class Lambda>
CUresult on_kernel(CUkernel handle, CUdevice ordinal, Lambda body, Caller caller = {}) {
  return with_devices(
      [&](Call& call) -> Status {
        HEDDLE_ASSIGN(Device * device, call.device(ordinal));
        InContext scope(call, &call.current_context()->device == device ? call.current_context() : device->primary);
        HEDDLE_TRY(call.enter_context());
        HEDDLE_ASSIGN(FunctionRef function, find_function(call, handle));
        return body(*function);
      },
      caller);
}

Result<int> attribute_of(const Function& function, CUfunction_attribute attribute) {
  const cudaFuncAttributes& all = function.attributes;
  const int values[CU_FUNC_ATTRIBUTE_MAX] = {all.maxThreadsPerBlock,
                                             int(all.sharedSizeBytes),
                                             int(all.constSizeBytes),
                                             int(all.localSizeBytes),
                                             all.numRegs,
                                             all.ptxVersion,
                                             all.binaryVersion,
                                             all.cacheModeCA,
                                             all.maxDynamicSharedSizeBytes,
                                             all.preferredShmemCarveout,
                                             all.clusterDimMustBeSet,
                                             all.requiredClusterWidth,
                                             all.requiredClusterHeight,
                                             all.requiredClusterDepth,
                                             all.nonPortableClusterSizeAllowed,
                                             all.clusterSchedulingPolicyPreference};
  HEDDLE_TRY(require(unsigned(attribute) < CU_FUNC_ATTRIBUTE_MAX));
  return values[attribute];
}

Status launch_function(Call& call, CUfunction function, const CallConfiguration& configuration, void** arguments,
                       void** extra, const LaunchOptions& options) {
  HEDDLE_TRY(apply_references(call));
  return launch(call, function, configuration, arguments, extra, options);
}

cudaLaunchConfig_t runtime_config(const CUlaunchConfig& c) {
  return {{c.gridDimX, c.gridDimY, c.gridDimZ},
          {c.blockDimX, c.blockDimY, c.blockDimZ},
          c.sharedMemBytes,
          c.hStream,
          reinterpret_cast<cudaLaunchAttribute*>(c.attrs),
          c.numAttrs};
}

template <class Lambda>
CUresult stage(CUfunction handle, Lambda body, Caller caller = {}) {
  return on_function(
      handle,
      [&](Call& call, const FunctionRef& function) {
        return body(call, note_on(DriverState::of(call).staged_launches, function));
      },
      caller);
}

}  // namespace

extern "C" {

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return on_function(function,
                     [&](Call&, const FunctionRef& found) { return store(value, attribute_of(*found, attribute)); });
}

// A function is loaded as soon as a program has its handle.
CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
  return on_function(function,
                     [&](Call&, const FunctionRef&) { return store(state, CU_FUNCTION_LOADING_STATE_LOADED); });
}

CUresult cuFuncLoad(CUfunction function) {
  return on_function(function, [](Call&, const FunctionRef&) { return Status(); });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return on_function(function, [&](Call& call, const FunctionRef& found) {
    return store(module, call.runtime.modules.add(found->module.lock(), &found->context));
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return on_function(CUfunction(kernel), [&](Call&, const FunctionRef& found) { return store(function, found.get()); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
  return on_kernel(kernel, device, [&](Function& found) { return store(value, attribute_of(found, attribute)); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  return on_kernel(kernel, device,
                   [&](Function& found) { return set_function_attribute(found, cudaFuncAttribute(attribute), value); });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice device) {
  return on_kernel(kernel, device, [&](Function& found) {
    HEDDLE_TRY(require(unsigned(config) <= CU_FUNC_CACHE_PREFER_EQUAL));
    return found.kernel->set_cache_preference(cudaFuncCache(config));
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* minGridSize, int* blockSize, CUfunction function,
                                          CUoccupancyB2DSize sharedBytesOf, size_t dynamicSMemSize,
                                          int blockSizeLimit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(minGridSize, blockSize, function, sharedBytesOf, dynamicSMemSize,
                                                   blockSizeLimit, CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* minGridSize, int* blockSize, CUfunction function,
                                                   CUoccupancyB2DSize sharedBytesOf, size_t dynamicSMemSize,
                                                   int blockSizeLimit, unsigned flags) {
  return on_function(function, [&](Call& call, const FunctionRef& found) {
    HEDDLE_TRY(
        require(minGridSize && blockSize && blockSizeLimit >= 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE));
    int limit = std::min(blockSizeLimit ? blockSizeLimit : INT_MAX, found->attributes.maxThreadsPerBlock);
    int best_threads = 0, best_blocks = 0;
    for (int threads = limit; threads > 0; threads = (threads - 1) / kWarpSize * kWarpSize) {
      size_t shared_bytes = sharedBytesOf ? call.unlocked([&] { return sharedBytesOf(threads); }) : dynamicSMemSize;
      HEDDLE_ASSIGN(int blocks, resident_blocks(*found, threads, shared_bytes));
      if (blocks * threads > best_blocks * best_threads)
        std::tie(best_threads, best_blocks) = std::tie(threads, blocks);
    }
    HEDDLE_ASSIGN(int sms, found->context.device.backend->attribute(cudaDevAttrMultiProcessorCount));
    *minGridSize = best_blocks * sms;
    return store(blockSize, best_threads);
  });
}

CUresult cuOccupancyMaxActiveClusters(int* numClusters, CUfunction function, const CUlaunchConfig* config) {
  cudaLaunchConfig_t converted = config ? runtime_config(*config) : cudaLaunchConfig_t{};
  return CoreCall(calls::OccupancyMaxActiveClusters)(numClusters, function, config ? &converted : nullptr);
}

CUresult cuOccupancyMaxPotentialClusterSize(int* clusterSize, CUfunction function, const CUlaunchConfig* config) {
  cudaLaunchConfig_t converted = config ? runtime_config(*config) : cudaLaunchConfig_t{};
  return CoreCall(calls::OccupancyMaxPotentialClusterSize)(clusterSize, function, config ? &converted : nullptr);
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedMemBytes, CUstream stream, void** kernelParams,
                        void** extra) {
  CUlaunchConfig config{gridX, gridY, gridZ, blockX, blockY, blockZ, sharedMemBytes, stream};
  return cuLaunchKernelEx(&config, function, kernelParams, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                   unsigned blockY, unsigned blockZ, unsigned sharedMemBytes, CUstream stream,
                                   void** kernelParams) {
  CUlaunchAttribute cooperative{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {}, {.cooperative = 1}};
  CUlaunchConfig config{gridX, gridY, gridZ, blockX, blockY, blockZ, sharedMemBytes, stream, &cooperative, 1};
  return cuLaunchKernelEx(&config, function, kernelParams, nullptr);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** kernelParams, void** extra) {
  if (!config || (config->numAttrs && !config->attrs)) return CUDA_ERROR_INVALID_VALUE;
  cudaLaunchConfig_t c = runtime_config(*config);
  return in_context(
      [&](Call& call) {
        HEDDLE_ASSIGN(LaunchOptions options, read_launch_attributes({c.attrs, c.numAttrs}));
        return launch_function(call, function, {c.gridDim, c.blockDim, c.dynamicSmemBytes, c.stream}, kernelParams,
                               extra, options);
      },
      c.stream);
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
  return stage(function, [&](Call&, StagedLaunch& staged) {
    HEDDLE_TRY(require(backend::is_valid_block({unsigned(x), unsigned(y), unsigned(z)})));
    return store(&staged.block, dim3(x, y, z));
  });
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned bytes) {
  return stage(function, [&](Call&, StagedLaunch& staged) { return store(&staged.shared_bytes, bytes); });
}

// The kernel itself says how many bytes it takes.
CUresult cuParamSetSize(CUfunction function, unsigned bytes) {
  return stage(function, [&](Call&, StagedLaunch&) { return require(bytes <= kMaxStagedBytes); });
}

CUresult cuParamSetv(CUfunction function, int offset, void* data, unsigned bytes) {
  return stage(function, [&](Call&, StagedLaunch& staged) -> Status {
    HEDDLE_TRY(require(data && offset >= 0 && size_t(offset) + bytes <= kMaxStagedBytes));
    staged.parameters.resize(kMaxStagedBytes);
    std::memcpy(staged.parameters.data() + offset, data, bytes);
    return {};
  });
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
  return cuParamSetv(function, offset, &value, sizeof value);
}

// Every kernel of a module can read all of its references.
CUresult cuParamSetTexRef(CUfunction function, int, CUtexref texture) {
  return on_function(function, [&](Call& call, const FunctionRef&) {
    return DriverState::of(call).references.find(texture).status();
  });
}

CUresult cuLaunch(CUfunction function) { return cuLaunchGrid(function, 1, 1); }

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
  return cuLaunchGridAsync(function, width, height, nullptr);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
  // By value, since a launch lets go of the lock.
  return stage(function, [&](Call& call, StagedLaunch staged) {
    size_t bytes = staged.parameters.size();
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, staged.parameters.data(), CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     CU_LAUNCH_PARAM_END};
    return launch_function(call, function, {dim3(width, height), staged.block, staged.shared_bytes, stream}, nullptr,
                           extra, {});
  });
}

}  // extern "C"
}  // namespace heddle::runtime
