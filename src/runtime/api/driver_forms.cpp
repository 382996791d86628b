// The few calls of the runtime API that are the driver API's under another name.
#include <cuda.h>

#include "runtime/api/api_call.h"
#include "support/each_parameter.h"

namespace heddle::runtime {
namespace {

/// Opens the thread's context first, and keeps a failure as the last error.
template <class... Parameters, class... Arguments>
cudaError_t as_driver(Caller caller, CUresult (*function)(Parameters...), Arguments... arguments) {
  return api_call(
      [&](Call& call) {
        CUresult result = call.unlocked([&] { return function(same_bits<Parameters>(arguments)...); });
        return require(result == CUDA_SUCCESS, cudaError_t(result));
      },
      Needs::Context, caller);
}

}  // namespace

extern "C" {

#define HEDDLE_RUNTIME_FORM(name, count)                         \
  cudaError_t cuda##name(HEDDLE_PARAMETERS(cuda##name, count)) { \
    return as_driver({}, cu##name, HEDDLE_ARGUMENTS(count));     \
  }
HEDDLE_RUNTIME_FORM(LibraryLoadData, 8)
HEDDLE_RUNTIME_FORM(LibraryLoadFromFile, 8)
HEDDLE_RUNTIME_FORM(LibraryUnload, 1)
HEDDLE_RUNTIME_FORM(LibraryGetKernel, 3)
HEDDLE_RUNTIME_FORM(LibraryGetKernelCount, 2)
HEDDLE_RUNTIME_FORM(LibraryEnumerateKernels, 3)
HEDDLE_RUNTIME_FORM(LibraryGetGlobal, 4)
HEDDLE_RUNTIME_FORM(LibraryGetManaged, 4)

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attr, int value, int device) {
  return as_driver({}, cuKernelSetAttribute, attr, value, kernel, device);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned cudaVersion,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* status) {
  return as_driver({}, cuGetProcAddress, name, function, cudaVersion, flags, status);
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDA_VERSION, flags, status);
}

}  // extern "C"
}  // namespace heddle::runtime
