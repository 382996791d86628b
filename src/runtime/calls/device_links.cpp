// The calls about a device's ties to the rest of the machine: which atomics cross its links, and the system's notices.
#include <span>

#include "runtime/ask_nvidia.h"
#include "runtime/calls/calls.h"

namespace heddle::runtime::calls {
namespace {

/// CPU devices and the host share one memory, so these are just the forms that PTX has.
Result<unsigned> forms_of(cudaAtomicOperation operation) {
  constexpr unsigned kWords = cudaAtomicCapabilityScalar32 | cudaAtomicCapabilityScalar64;
  constexpr unsigned kIntegers = cudaAtomicCapabilitySigned | cudaAtomicCapabilityUnsigned | kWords;
  switch (operation) {
    case cudaAtomicOperationIntegerAdd:
    case cudaAtomicOperationIntegerMin:
    case cudaAtomicOperationIntegerMax:
    case cudaAtomicOperationAnd:
    case cudaAtomicOperationOr:
    case cudaAtomicOperationXOR: return kIntegers | cudaAtomicCapabilityReduction;
    case cudaAtomicOperationIntegerIncrement:
    case cudaAtomicOperationIntegerDecrement:
      return unsigned(cudaAtomicCapabilityUnsigned | cudaAtomicCapabilityScalar32 | cudaAtomicCapabilityReduction);
    case cudaAtomicOperationExchange:
    case cudaAtomicOperationCAS: return kIntegers;
    case cudaAtomicOperationFloatAdd: return kWords | cudaAtomicCapabilitySigned | cudaAtomicCapabilityReduction;
    case cudaAtomicOperationFloatMin:
    case cudaAtomicOperationFloatMax: return 0U;
  }
  return fail(cudaErrorInvalidValue);
}

Status list_forms(unsigned* capabilities, const cudaAtomicOperation* operations, unsigned count) {
  HEDDLE_TRY(require(capabilities && operations && count));
  for (cudaAtomicOperation operation : std::span(operations, count))
    HEDDLE_TRY(store(capabilities++, forms_of(operation)));
  return {};
}

}  // namespace

Status DeviceGetHostAtomicCapabilities(Call& call, unsigned* capabilities, const cudaAtomicOperation* operations,
                                       unsigned count, int device) {
  HEDDLE_TRY(call.device(device).status());
  auto answer = ask_nvidia(call, "cuDeviceGetHostAtomicCapabilities", capabilities, operations, count, device);
  return answer ? *answer : list_forms(capabilities, operations, count);
}

Status DeviceGetP2PAtomicCapabilities(Call& call, unsigned* capabilities, const cudaAtomicOperation* operations,
                                      unsigned count, int srcDevice, int dstDevice) {
  HEDDLE_TRY(call.device(srcDevice).status());
  HEDDLE_TRY(call.device(dstDevice).status());
  HEDDLE_TRY(require(srcDevice != dstDevice, cudaErrorInvalidDevice));
  auto answer =
      ask_nvidia(call, "cuDeviceGetP2PAtomicCapabilities", capabilities, operations, count, srcDevice, dstDevice);
  return answer ? *answer : list_forms(capabilities, operations, count);
}

// The only notice is that the process is over its budget of a GPU's memory. A CPU has no budget, so none is ever due.
Status DeviceRegisterAsyncNotification(Call& call, int device, cudaAsyncCallback callbackFunc, void* userData,
                                       cudaAsyncCallbackHandle_t* callback) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  HEDDLE_TRY(require(callbackFunc && callback));
  if (auto answer = ask_nvidia(call, "cuDeviceRegisterAsyncNotification", device, callbackFunc, userData, callback))
    return *answer;
  return store(callback, pointer_to(*chosen->notice_handles.insert(++call.runtime.last_id).first));
}

Status DeviceUnregisterAsyncNotification(Call& call, int device, cudaAsyncCallbackHandle_t callback) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  auto answer = ask_nvidia(call, "cuDeviceUnregisterAsyncNotification", device, callback);
  return answer ? *answer : require(chosen->notice_handles.erase(address_of(callback)));
}

}  // namespace heddle::runtime::calls
