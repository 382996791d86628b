// The driver API.
#pragma once
#define __cuda_cuda_h__

#include <stdlib.h>

#include "heddle/driver/symbols.h"
#include "heddle/home.h"
#include "heddle/types/driver.h"

#define CUDA_VERSION 13000

#ifdef __cplusplus
extern "C" {
#endif

// Errors and versions
CUresult cuInit(unsigned int flags);
CUresult cuDriverGetVersion(int* version);
CUresult cuGetErrorName(CUresult error, const char** name);
CUresult cuGetErrorString(CUresult error, const char** text);
CUresult cuGetProcAddress(const char* name, void** function, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status);

// Devices
CUresult cuDeviceGetCount(int* count);
CUresult cuDeviceGet(CUdevice* device, int ordinal);
CUresult cuDeviceGetName(char* name, int length, CUdevice device);
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device);
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device);
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device);
CUresult cuDeviceGetPCIBusId(char* pciBusId, int length, CUdevice device);
CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* pciBusId);
CUresult cuDeviceCanAccessPeer(int* canAccessPeer, CUdevice device, CUdevice peer);
CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice device, CUdevice peer);
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device);
CUresult cuDevicePrimaryCtxRelease(CUdevice device);
CUresult cuDevicePrimaryCtxReset(CUdevice device);
CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned int flags);
CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned int* flags, int* active);

// Contexts
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* params, unsigned int flags, CUdevice device);
CUresult cuCtxDestroy(CUcontext context);
CUresult cuCtxGetCurrent(CUcontext* context);
CUresult cuCtxSetCurrent(CUcontext context);
CUresult cuCtxPushCurrent(CUcontext context);
CUresult cuCtxPopCurrent(CUcontext* context);
CUresult cuCtxGetDevice(CUdevice* device);
CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context);
CUresult cuCtxGetId(CUcontext context, unsigned long long* id);
CUresult cuCtxGetFlags(unsigned int* flags);
CUresult cuCtxSetFlags(unsigned int flags);
CUresult cuCtxGetApiVersion(CUcontext context, unsigned int* version);
CUresult cuCtxSynchronize(void);
CUresult cuCtxSynchronize_v2(CUcontext context);
CUresult cuCtxRecordEvent(CUcontext context, CUevent event);
CUresult cuCtxWaitEvent(CUcontext context, CUevent event);
CUresult cuCtxResetPersistingL2Cache(void);
CUresult cuCtxGetLimit(size_t* value, CUlimit limit);
CUresult cuCtxSetLimit(CUlimit limit, size_t value);
CUresult cuCtxGetCacheConfig(CUfunc_cache* config);
CUresult cuCtxSetCacheConfig(CUfunc_cache config);
CUresult cuCtxGetStreamPriorityRange(int* leastPriority, int* greatestPriority);
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned int flags);
CUresult cuCtxDisablePeerAccess(CUcontext peer);

// Streams and events
CUresult cuStreamCreate(CUstream* stream, unsigned int flags);
CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned int flags, int priority);
CUresult cuStreamDestroy(CUstream stream);
CUresult cuStreamGetFlags(CUstream stream, unsigned int* flags);
CUresult cuStreamGetPriority(CUstream stream, int* priority);
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context);
CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* greenContext);
CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx* greenContext);
CUresult cuStreamGetDevice(CUstream stream, CUdevice* device);
CUresult cuStreamGetId(CUstream stream, unsigned long long* id);
CUresult cuStreamQuery(CUstream stream);
CUresult cuStreamSynchronize(CUstream stream);
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned int flags);
CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* userData, unsigned int flags);
CUresult cuEventCreate(CUevent* event, unsigned int flags);
CUresult cuEventDestroy(CUevent event);
CUresult cuEventRecord(CUevent event, CUstream stream);
CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned int flags);
CUresult cuEventQuery(CUevent event);
CUresult cuEventSynchronize(CUevent event);
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);

// Each part builds on those before it.
// clang-format off
#include "heddle/driver/textures.h"
#include "heddle/driver/memory.h"
#include "heddle/driver/batches.h"
#include "heddle/driver/modules.h"
#include "heddle/driver/launches.h"
#include "heddle/driver/stream_values.h"
#include "heddle/driver/interop.h"
#include "heddle/driver/hardware.h"
#include "heddle/driver/tensor_maps.h"
#include "heddle/driver/deprecated.h"
#include "heddle/driver/graphs.h"
#include "heddle/driver/versions.h"
// clang-format on

CUresult cuDeviceGetExecAffinitySupport(int* isSupported, CUexecAffinityType type, CUdevice device);
CUresult cuGetExportTable(const void** table, const CUuuid* id);

#define __HEDDLE_DRIVER_ROWS
#include "heddle/refused.def"

/// For cudaTypedefs.h, since the overload below makes the name ambiguous.
typedef __typeof__(cuCtxCreate) __heddle_context_creator;

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && !defined(__HEDDLE_NO_OLD_OVERLOADS)
__attribute__((deprecated("CUDA 13 added a parameter to cuCtxCreate"))) inline CUresult cuCtxCreate(CUcontext* context,
                                                                                                    unsigned int flags,
                                                                                                    CUdevice device) {
  return cuCtxCreate(context, NULL, flags, device);
}
#endif
