// The calls on kernels and their launches.
#include "runtime/calls/calls.h"
#include "runtime/clusters.h"
#include "runtime/module.h"

namespace heddle::runtime::calls {

Status LaunchKernel(Call& call, const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                    cudaStream_t stream) {
  return launch(call, func, {gridDim, blockDim, sharedMem, stream}, args, nullptr, {});
}

Status LaunchCooperativeKernel(Call& call, const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                               cudaStream_t stream) {
  return launch(call, func, {gridDim, blockDim, sharedMem, stream}, args, nullptr, {.cooperative = true});
}

Status LaunchKernelExC(Call& call, const cudaLaunchConfig_t* config, const void* func, void** args) {
  HEDDLE_TRY(require(config && (config->attrs || config->numAttrs == 0)));
  HEDDLE_ASSIGN(LaunchOptions options, read_launch_attributes({config->attrs, config->numAttrs}));
  return launch(call, func, {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream}, args,
                nullptr, options);
}

Status FuncGetAttributes(Call& call, cudaFuncAttributes* attr, const void* func) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  return store(attr, kernel->attributes);
}

Status FuncSetAttribute(Call& call, const void* func, cudaFuncAttribute attr, int value) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  return set_function_attribute(*kernel, attr, value);
}

Status FuncSetCacheConfig(Call& call, const void* func, cudaFuncCache config) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  HEDDLE_TRY(require(unsigned(config) <= cudaFuncCachePreferEqual));
  return kernel->kernel->set_cache_preference(config);
}

Status FuncSetSharedMemConfig(Call& call, const void* func, cudaSharedMemConfig config) {
  HEDDLE_TRY(find_function(call, func).status());
  return require(unsigned(config) <= cudaSharedMemBankSizeEightByte);
}

Status FuncGetName(Call& call, const char** name, const void* func) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  return store(name, kernel->declaration.name.c_str());
}

Status FuncGetParamInfo(Call& call, const void* func, size_t paramIndex, size_t* paramOffset, size_t* paramSize) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  const auto& parameters = kernel->declaration.parameters;
  HEDDLE_TRY(require(paramIndex < parameters.size()));
  if (paramSize) *paramSize = parameters[paramIndex].size;
  return store(paramOffset, parameters[paramIndex].offset);
}

// The host stub names a kernel in every context, as this handle must.
Status GetKernel(Call& call, cudaKernel_t* kernel, const void* func) {
  HEDDLE_TRY(find_function(call, func).status());
  return store(kernel, const_cast<void*>(func));
}

Status GetFuncBySymbol(Call& call, cudaFunction_t* function, const void* symbol) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, symbol));
  return store(function, kernel.get());
}

Status OccupancyMaxActiveBlocksPerMultiprocessor(Call& call, int* numBlocks, const void* func, int blockSize,
                                                 size_t dynamicSMemSize) {
  return OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(call, numBlocks, func, blockSize, dynamicSMemSize, 0);
}

Status OccupancyMaxActiveBlocksPerMultiprocessorWithFlags(Call& call, int* numBlocks, const void* func, int blockSize,
                                                          size_t dynamicSMemSize, unsigned flags) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  HEDDLE_TRY(require(flags <= cudaOccupancyDisableCachingOverride));
  return store(numBlocks, resident_blocks(*kernel, blockSize, dynamicSMemSize));
}

Status OccupancyAvailableDynamicSMemPerBlock(Call& call, size_t* dynamicSmemSize, const void* func, int numBlocks,
                                             int blockSize) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  return store(dynamicSmemSize, available_shared_bytes(*kernel, numBlocks, blockSize));
}

Status OccupancyMaxActiveClusters(Call& call, int* numClusters, const void* func, const cudaLaunchConfig_t* config) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  HEDDLE_TRY(require(numClusters && config));
  return store(numClusters, resident_clusters(*kernel, *config));
}

Status OccupancyMaxPotentialClusterSize(Call& call, int* clusterSize, const void* func,
                                        const cudaLaunchConfig_t* config) {
  HEDDLE_ASSIGN(FunctionRef kernel, find_function(call, func));
  HEDDLE_TRY(require(clusterSize && config));
  return store(clusterSize, largest_cluster(*kernel, *config));
}

}  // namespace heddle::runtime::calls
