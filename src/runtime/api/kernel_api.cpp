// The runtime API: kernels and their launches.
#include "runtime/api/api_call.h"
#include "runtime/module.h"

namespace heddle::runtime {

extern "C" {

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                             cudaStream_t stream) {
  return api_call(
      [&](Call& call) { return launch(call, func, {gridDim, blockDim, sharedMem, stream}, args, nullptr, false); });
}

cudaError_t cudaLaunchCooperativeKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                                        cudaStream_t stream) {
  return api_call(
      [&](Call& call) { return launch(call, func, {gridDim, blockDim, sharedMem, stream}, args, nullptr, true); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(config && (config->attrs || config->numAttrs == 0)));
    HEDDLE_ASSIGN(bool cooperative, read_launch_attributes({config->attrs, config->numAttrs}));
    return launch(call, func, {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream}, args,
                  nullptr, cooperative);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
    return store(attr, kernel->attributes);
  });
}

cudaError_t cudaFuncSetAttribute(const void* func, cudaFuncAttribute attr, int value) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
    return set_function_attribute(*kernel, attr, value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* func, cudaFuncCache config) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
    HEDDLE_TRY(require(unsigned(config) <= cudaFuncCachePreferEqual));
    return kernel->kernel->set_cache_preference(config);
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* func, cudaSharedMemConfig config) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(find_function(call, func).status());
    return require(unsigned(config) <= cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* func) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
    return store(name, kernel->declaration.name.c_str());
  });
}

cudaError_t cudaFuncGetParamInfo(const void* func, size_t paramIndex, size_t* paramOffset, size_t* paramSize) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
    const auto& parameters = kernel->declaration.parameters;
    HEDDLE_TRY(require(paramIndex < parameters.size()));
    if (paramSize) *paramSize = parameters[paramIndex].size;
    return store(paramOffset, parameters[paramIndex].offset);
  });
}

// The host stub names a kernel in every context, as this handle must.
cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* func) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(find_function(call, func).status());
    return store(kernel, const_cast<void*>(func));
  });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* symbol) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, symbol));
    return store(function, kernel.get());
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* numBlocks, const void* func, int blockSize,
                                                          size_t dynamicSMemSize) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(numBlocks, func, blockSize, dynamicSMemSize, 0);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks, const void* func, int blockSize,
                                                                   size_t dynamicSMemSize, unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
    HEDDLE_TRY(require(flags <= cudaOccupancyDisableCachingOverride));
    return store(numBlocks, resident_blocks(*kernel, blockSize, dynamicSMemSize));
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* dynamicSmemSize, const void* func, int numBlocks,
                                                      int blockSize) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
    return store(dynamicSmemSize, available_shared_bytes(*kernel, numBlocks, blockSize));
  });
}

}  // extern "C"
}  // namespace heddle::runtime
