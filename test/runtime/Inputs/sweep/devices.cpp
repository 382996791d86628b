// Devices, contexts, streams and events.
#include "sweep.h"

namespace {

CUcontext new_context() { return MADE(CUcontext, cuCtxCreate, nullptr, 0, 0); }
CUstream capturing() { return NEED(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed)), stream; }

}  // namespace

static void sweep_logs() {
  cudaLogsCallback_t listen = [](void*, cudaLogLevel, char*, size_t) {};
  auto registered = [&] {
    cudaLogsCallbackHandle handle;
    NEED(cudaLogsRegisterCallback(listen, nullptr, &handle));
    return handle;
  };
  BOTH(LogsRegisterCallback, listen, may(page), may(out));
  BOTH(LogsUnregisterCallback, registered());
  BOTH(LogsCurrent, out, 0);
  BOTH(LogsDumpToFile, may(out), to(std::string("failures"))->c_str(), 0);
  BOTH(LogsDumpToMemory, may(to(0U)), out, to(kBytes), 0);
}

static void sweep_links() {
  BOTH(DeviceGetHostAtomicCapabilities, out, to(cudaAtomicOperationIntegerAdd), 1, 0);
  BOTH(DeviceGetP2PAtomicCapabilities, out, to(cudaAtomicOperationIntegerAdd), 1, 0, 1);
  cudaAsyncCallback listen = [](cudaAsyncNotificationInfo_t*, void*, cudaAsyncCallbackHandle_t) {};
  auto registered = [&] {
    cudaAsyncCallbackHandle_t handle;
    NEED(cudaDeviceRegisterAsyncNotification(0, listen, nullptr, &handle));
    return handle;
  };
  BOTH(DeviceRegisterAsyncNotification, 0, listen, may(page), out);
  BOTH(DeviceUnregisterAsyncNotification, 0, registered());
}

void sweep_devices() {
  sweep_logs();
  sweep_links();
  CALL(cuInit, 0);
  BOTH(DriverGetVersion, out);
  CALL(cudaRuntimeGetVersion, out);
  CALL(cuGetErrorName, 1, out);
  CALL(cuGetErrorString, 1, out);
  CALL(cuGetProcAddress, "cuInit", out, CUDA_VERSION, 0, may(out));
  OLDER("cuGetProcAddress", PFN_cuGetProcAddress_v11030, "cuInit", out, CUDA_VERSION, 0);
  CALL(cudaGetDriverEntryPoint, "cuInit", out, 0, may(out));
  CALL(cudaGetDriverEntryPointByVersion, "cuInit", out, CUDA_VERSION, 0, may(out));
  SWEEP("cuGetExportTable", decltype(cuGetExportTable), CUDA_ERROR_NOT_SUPPORTED, out, out);
  BOTH(ProfilerStart);
  BOTH(ProfilerStop);
  SWEEP("cuProfilerInitialize", decltype(cuProfilerInitialize), CUDA_ERROR_NOT_SUPPORTED, "in", "out", 0);

  PAIR(cudaGetDeviceCount, cuDeviceGetCount, out);
  PAIR(cudaGetDevice, cuCtxGetDevice, out);
  CALL(cudaSetDevice, 0);
  CALL(cudaInitDevice, 0, 0, 0);
  CALL(cudaSetValidDevices, to(0), 1);
  CALL(cudaChooseDevice, out, to(cudaDeviceProp{}));
  PAIR(cudaGetDeviceProperties, cuDeviceGetProperties, out, 0);
  CALL(cuDeviceGet, out, 0);
  CALL(cuDeviceGetName, out, 64, 0);
  CALL(cuDeviceGetUuid, out, 0);
  CALL(cuDeviceTotalMem, out, 0);
  CALL(cuDeviceComputeCapability, out, out, 0);
  CALL(cuDeviceGetExecAffinitySupport, out, 0, 0);
  BOTH(DeviceGetAttribute, out, cudaDevAttrWarpSize, 0);
  BOTH(DeviceGetPCIBusId, out, 64, 0);
  BOTH(DeviceGetByPCIBusId, out, (NEED(cudaDeviceGetPCIBusId(page, 64, 0)), page));
  BOTH(DeviceCanAccessPeer, out, 0, 1);
  BOTH(DeviceGetP2PAttribute, out, cudaDevP2PAttrAccessSupported, 0, 1);
  CALL(cudaDeviceEnablePeerAccess, 1, 0);
  CALL(cuCtxEnablePeerAccess, peer_context, 0);
  CALL(cudaDeviceDisablePeerAccess, (NEED(cudaDeviceEnablePeerAccess(1, 0)), 1));
  CALL(cuCtxDisablePeerAccess, (NEED(cudaDeviceEnablePeerAccess(1, 0)), peer_context));

  CALL(cuDevicePrimaryCtxRetain, out, 0);
  CALL(cuDevicePrimaryCtxSetFlags, 0, 0);
  CALL(cuDevicePrimaryCtxGetState, 0, out, out);
  CALL(cuCtxCreate, out, may(to(CUctxCreateParams{})), 0, 0);
  OLDER("cuCtxCreate_v2", PFN_cuCtxCreate_v3020, out, 0, 0);
  OLDER("cuCtxCreate_v3", PFN_cuCtxCreate_v11040, out, may(out), 0, 0, 0);
  CALL(cuCtxDestroy, new_context());
  CALL(cuCtxAttach, out, 0);
  CALL(cuCtxDetach, new_context());
  CALL(cuCtxGetCurrent, out);
  CALL(cuCtxSetCurrent, may(context));
  CALL(cuCtxPushCurrent, context);
  CALL(cuCtxPopCurrent, may(out));
  CALL(cuCtxGetDevice_v2, out, may(context));
  CALL(cuCtxGetId, may(context), out);
  CALL(cuCtxGetApiVersion, may(context), out);
  CALL(cuCtxSynchronize_v2, may(context));
  CALL(cuCtxRecordEvent, may(context), event);
  CALL(cuCtxWaitEvent, may(context), event);
  BOTH(CtxResetPersistingL2Cache);
  PAIR(cudaGetDeviceFlags, cuCtxGetFlags, out);
  PAIR(cudaSetDeviceFlags, cuCtxSetFlags, 0);
#define OF_CONTEXT(name, ...) PAIR(cudaDevice##name, cuCtx##name, __VA_ARGS__)
#define OF_THREAD_TOO(name, ...) \
  OF_CONTEXT(name, __VA_ARGS__); \
  CALL(cudaThread##name, __VA_ARGS__)
  OF_THREAD_TOO(Synchronize);
  OF_THREAD_TOO(GetLimit, out, cudaLimitStackSize);
  OF_THREAD_TOO(SetLimit, cudaLimitStackSize, 2048);
  OF_THREAD_TOO(GetCacheConfig, out);
  OF_THREAD_TOO(SetCacheConfig, cudaFuncCachePreferL1);
  OF_CONTEXT(GetSharedMemConfig, out);
  OF_CONTEXT(SetSharedMemConfig, cudaSharedMemBankSizeFourByte);
  OF_CONTEXT(GetStreamPriorityRange, may(out), may(out));
}

void sweep_streams() {
  CALL(cudaStreamCreate, out);
  PAIR(cudaStreamCreateWithFlags, cuStreamCreate, out, cudaStreamNonBlocking);
  BOTH(StreamCreateWithPriority, out, 0, -1);
  BOTH(StreamDestroy, static_cast<void*>(MADE(CUstream, cudaStreamCreate)));
  BOTH(StreamGetFlags, stream, out);
  BOTH(StreamGetPriority, stream, out);
  BOTH(StreamGetId, stream, out);
  BOTH(StreamGetDevice, stream, out);
  CALL(cuStreamGetCtx, stream, out);
  CALL(cuStreamGetCtx_v2, stream, may(out), may(out));
  CALL(cuStreamGetGreenCtx, stream, out);
  BOTH(StreamGetAttribute, stream, cudaStreamAttributePriority, out);
  BOTH(StreamSetAttribute, stream, cudaStreamAttributePriority, out);
  BOTH(StreamCopyAttributes, stream, stream);
  BOTH(StreamSynchronize, stream);
  BOTH(StreamQuery, stream);
  BOTH(StreamWaitEvent, stream, event, 0);
  BOTH(StreamAddCallback, stream, +[](CUstream, int, void*) {}, may(out), 0);
  BOTH(LaunchHostFunc, stream, do_nothing, may(out));
  CALL(cuStreamWriteValue32, stream, memory, 1, 0);
  CALL(cuStreamWaitValue32, stream, memory, 1, CU_STREAM_WAIT_VALUE_EQ);
  CALL(cuStreamWriteValue64, stream, pinned, 1, 0);
  CALL(cuStreamWaitValue64, stream, pinned, 1, CU_STREAM_WAIT_VALUE_EQ);
  CALL(cuStreamBatchMemOp, stream, 1, may(to(CUstreamBatchMemOpParams{CU_STREAM_MEM_OP_BARRIER})), 0);

  CALL(cudaEventCreate, out);
  PAIR(cudaEventCreateWithFlags, cuEventCreate, out, cudaEventDisableTiming);
  BOTH(EventDestroy, MADE(CUevent, cudaEventCreate));
  BOTH(EventRecord, event, stream);
  BOTH(EventRecordWithFlags, event, stream, 0);
  BOTH(EventQuery, event);
  BOTH(EventSynchronize, event);
  BOTH(EventElapsedTime, out, event, event);

  BOTH(StreamBeginCapture, stream, cudaStreamCaptureModeGlobal);
  BOTH(StreamBeginCaptureToGraph, stream, MADE(CUgraph, cudaGraphCreate, 0), may(out), may(out), 0, 0);
  BOTH(StreamEndCapture, capturing(), may(out));
  BOTH(StreamIsCapturing, stream, out);
  BOTH(StreamGetCaptureInfo, capturing(), out, may(out), may(out), may(out), may(out), may(out));
  OLDER("cuStreamGetCaptureInfo_v2", PFN_cuStreamGetCaptureInfo_v11030, capturing(), out, may(out), may(out), may(out),
        may(out));
  BOTH(StreamUpdateCaptureDependencies, capturing(), may(out), may(out), 0, 0);
  OLDER("cuStreamUpdateCaptureDependencies", PFN_cuStreamUpdateCaptureDependencies_v11030, capturing(), may(out), 0, 0);
  BOTH(ThreadExchangeStreamCaptureMode, out);
}

void sweep_resets() {
  context = nullptr;
  CALL(cuDevicePrimaryCtxRelease, (MADE(CUcontext, cuDevicePrimaryCtxRetain, 0), 0));
  CALL(cuDevicePrimaryCtxReset, 0);
  CALL(cudaDeviceReset);
  CALL(cudaThreadExit);
}
