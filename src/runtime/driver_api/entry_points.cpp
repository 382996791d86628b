// The other names of the driver API's functions, and cuGetProcAddress, which chooses among them.
#define __HEDDLE_NO_OLD_OVERLOADS  // So that a name is one function.
#include <cudaProfiler.h>

#include <cstring>

#include "os/loader.h"
#include "runtime/driver_api/driver_call.h"
#include "support/each_parameter.h"

namespace heddle::runtime {
namespace {

CUresult create_limited_context(CUcontext* context, CUctxCreateParams params, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, &params, flags, device);
}

CUresult update_graph(CUgraphExec exec, CUgraph graph, CUgraphNode* culprit, CUgraphExecUpdateResult* how) {
  CUgraphExecUpdateResultInfo info{CU_GRAPH_EXEC_UPDATE_ERROR};
  CUresult result = cuGraphExecUpdate(exec, graph, &info);
  store_if_wanted(culprit, info.errorNode);
  store_if_wanted(how, info.result);
  return result;
}

/// A kernel node's parameters at first ended here.
constexpr size_t kFirstLaunchBytes = offsetof(CUDA_KERNEL_NODE_PARAMS, kern);

template <class Function, class... Leading>
CUresult with_todays_launch(Function function, const void* first_form, Leading... leading) {
  CUDA_KERNEL_NODE_PARAMS launch{};
  if (first_form) std::memcpy(&launch, first_form, kFirstLaunchBytes);
  return function(leading..., first_form ? &launch : nullptr);
}

CUresult get_first_launch(CUgraphNode node, void* first_form) {
  CUDA_KERNEL_NODE_PARAMS launch{};
  CUresult result = cuGraphKernelNodeGetParams(node, first_form ? &launch : nullptr);
  if (first_form && result == CUDA_SUCCESS) std::memcpy(first_form, &launch, kFirstLaunchBytes);
  return result;
}

CUmemLocation location_of(CUdevice device) {
  return {device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

}  // namespace

extern "C" {

#define HEDDLE_STREAM_TWIN(twin, name, count)     \
  CUresult twin(HEDDLE_PARAMETERS(name, count)) { \
    PerThreadDefault scope;                       \
    return name(HEDDLE_ARGUMENTS(count));         \
  }
#define __HEDDLE_ENTRY(name, version, since)
#define __HEDDLE_STREAM_ENTRY(name, version, since, suffix, count) \
  HEDDLE_STREAM_TWIN(HEDDLE_JOIN(name, suffix), name, count)
#include <heddle/driver/entry_points.def>

HEDDLE_STREAM_TWIN(cuStreamGetCtx_v2_ptsz, cuStreamGetCtx_v2, 3)

// The tables are undocumented. NVIDIA's NVRTC asks for one and does without it, so that needs no hint.
CUresult cuGetExportTable(const void**, const CUuuid*) {
  if (os::file_holding(__builtin_return_address(0)).filename().string().starts_with("libnvrtc"))
    return CUDA_ERROR_NOT_SUPPORTED;
  return not_supported("NVIDIA's own runtime and libraries cannot run on Heddle's driver; link against Heddle's");
}

// cuda.h has taken these names for macros, so each function has a label.
#define HEDDLE_OLD_NAME HEDDLE_JOIN(older_form_, __LINE__)
#define HEDDLE_OLDER(name, symbol, since, parameters, call) \
  CUresult HEDDLE_OLD_NAME parameters asm(symbol);          \
  CUresult HEDDLE_OLD_NAME parameters { return call; }
#define HEDDLE_ALIAS(symbol, function, count) \
  HEDDLE_OLDER(, symbol, 0, (HEDDLE_PARAMETERS(function, count)), function(HEDDLE_ARGUMENTS(count)))
#define HEDDLE_ABSENT(symbol, reason) HEDDLE_OLDER(, symbol, 0, (), not_supported("`" symbol "` failed: " reason))
#include "runtime/driver_api/older_forms.def"

}  // extern "C"

namespace {

std::span<const EntryPoint> entry_points() {
  static const EntryPoint rows[] = {
#define __HEDDLE_ENTRY(name, version, since) {#name, since, (void*)name},
#define __HEDDLE_STREAM_ENTRY(name, version, since, suffix, count) \
  {#name, since, (void*)name, (void*)HEDDLE_JOIN(name, suffix)},
#include <heddle/driver/entry_points.def>
#define HEDDLE_ALIAS(symbol, function, count)
#define HEDDLE_OLDER(name, symbol, since, parameters, call) {name, since, (void*)HEDDLE_OLD_NAME},
#define HEDDLE_ABSENT(symbol, reason)
#include "runtime/driver_api/older_forms.def"
      // cuda.h has these under their own names, beside the first forms.
      {"cuCtxGetDevice", 13000, (void*)cuCtxGetDevice_v2},
      {"cuCtxSynchronize", 13000, (void*)cuCtxSynchronize_v2},
      {"cuStreamGetCtx", 12050, (void*)cuStreamGetCtx_v2, (void*)cuStreamGetCtx_v2_ptsz},
  };
  return rows;
}

}  // namespace

extern "C" CUresult cuGetProcAddress(const char* name, void** function, int cudaVersion, cuuint64_t flags,
                                     CUdriverProcAddressQueryResult* status) {
  if (!name || !function || flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) return CUDA_ERROR_INVALID_VALUE;
  const EntryPoint* best = nullptr;
  CUdriverProcAddressQueryResult failure = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  for (std::span<const EntryPoint> rows : {entry_points(), refused_entry_points()}) {
    for (const EntryPoint& row : rows) {
      if (std::strcmp(row.name, name) != 0) continue;
      failure = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
      if (row.since <= cudaVersion && (!best || row.since > best->since)) best = &row;
    }
  }
  bool per_thread = best && best->per_thread && flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  *function = per_thread ? best->per_thread : best ? best->function : nullptr;
  store_if_wanted(status, best ? CU_GET_PROC_ADDRESS_SUCCESS : failure);
  return CUDA_SUCCESS;
}

}  // namespace heddle::runtime
