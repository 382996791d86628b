// The types of the pointers that cuGetProcAddress gives, each named for the version that brought its form.
#pragma once

#include "cuda.h"
#include "cudaProfiler.h"

#pragma push_macro("cuCtxCreate")
#undef cuCtxCreate
#define cuCtxCreate __heddle_context_creator
// A twin is as old as its function, or else from CUDA 7.0.
#define __HEDDLE_ENTRY(name, version, since) typedef __typeof__(name)* PFN_##name##_v##version;
#define __HEDDLE_STREAM_ENTRY(name, version, since, suffix, count) \
  typedef __typeof__(name)*PFN_##name##_v##version, *PFN_##name##_v##version##suffix, *PFN_##name##_v7000##suffix;
#include "heddle/driver/entry_points.def"
#pragma pop_macro("cuCtxCreate")

#define __HEDDLE_DRIVER_ROWS
#define __HEDDLE_REFUSED(name, version, topic, parameters) typedef __typeof__(name)* PFN_##name##_v##version;
#define __HEDDLE_GPU_ONLY(name, version, topic, count, parameters) typedef __typeof__(name)* PFN_##name##_v##version;
#include "heddle/refused.def"

// Other forms with the same parameters
typedef __typeof__(cuCtxGetDevice_v2)* PFN_cuCtxGetDevice_v13000;
typedef __typeof__(cuCtxSynchronize_v2)* PFN_cuCtxSynchronize_v13000;
typedef __typeof__(cuStreamGetCtx_v2)* PFN_cuStreamGetCtx_v12050;
typedef __typeof__(cuDeviceGetUuid)* PFN_cuDeviceGetUuid_v9020;
typedef __typeof__(cuEventElapsedTime)* PFN_cuEventElapsedTime_v2000;
typedef __typeof__(cuDevicePrimaryCtxRelease)* PFN_cuDevicePrimaryCtxRelease_v7000;
typedef __typeof__(cuDevicePrimaryCtxReset)* PFN_cuDevicePrimaryCtxReset_v7000;
typedef __typeof__(cuDevicePrimaryCtxSetFlags)* PFN_cuDevicePrimaryCtxSetFlags_v7000;
typedef __typeof__(cuIpcOpenMemHandle)* PFN_cuIpcOpenMemHandle_v4010;
typedef __typeof__(cuStreamWaitValue32)* PFN_cuStreamWaitValue32_v8000;
typedef __typeof__(cuStreamWriteValue32)* PFN_cuStreamWriteValue32_v8000;
typedef __typeof__(cuStreamWaitValue64)* PFN_cuStreamWaitValue64_v9000;
typedef __typeof__(cuStreamWriteValue64)* PFN_cuStreamWriteValue64_v9000;
typedef __typeof__(cuStreamBatchMemOp)* PFN_cuStreamBatchMemOp_v8000;

// Older forms
typedef CUresult (*PFN_cuCtxCreate_v3020)(CUcontext*, unsigned, CUdevice);
typedef CUresult (*PFN_cuCtxCreate_v11040)(CUcontext*, CUexecAffinityParam*, int, unsigned, CUdevice);
typedef CUresult (*PFN_cuGetProcAddress_v11030)(const char*, void**, int, cuuint64_t);
typedef CUresult (*PFN_cuMemAdvise_v8000)(CUdeviceptr, size_t, CUmem_advise, CUdevice);
typedef CUresult (*PFN_cuMemPrefetchAsync_v8000)(CUdeviceptr, size_t, CUdevice, CUstream);
typedef CUresult (*PFN_cuStreamGetCaptureInfo_v11030)(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*,
                                                      const CUgraphNode**, size_t*);
typedef CUresult (*PFN_cuStreamUpdateCaptureDependencies_v11030)(CUstream, CUgraphNode*, size_t, unsigned);
typedef CUresult (*PFN_cuGraphAddDependencies_v10000)(CUgraph, const CUgraphNode*, const CUgraphNode*, size_t);
typedef CUresult (*PFN_cuGraphExecUpdate_v10020)(CUgraphExec, CUgraph, CUgraphNode*, CUgraphExecUpdateResult*);
