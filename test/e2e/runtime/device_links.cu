// flags: -lcuda
// The questions about atomics that cross a link, and the system's notices, answer as on a GPU.
#include <cuda.h>

#include <cstdio>

#define SHOW(call) printf("%s: %d\n", #call, int(call))

void notice(cudaAsyncNotificationInfo_t*, void*, cudaAsyncCallbackHandle_t) { puts("a notice"); }

int main() {
  cudaAtomicOperation add = cudaAtomicOperationIntegerAdd;
  unsigned forms = ~0U, drivers_forms = 0;
  int is_native = 0;
  cudaDeviceGetAttribute(&is_native, cudaDevAttrHostNativeAtomicSupported, 0);
  SHOW(cudaDeviceGetHostAtomicCapabilities(&forms, &add, 1, 0));
  SHOW(bool(forms & cudaAtomicCapabilityScalar32) == is_native);
  SHOW(cuDeviceGetHostAtomicCapabilities(&drivers_forms, reinterpret_cast<CUatomicOperation*>(&add), 1, 0));
  SHOW(forms == drivers_forms);
  SHOW(cudaDeviceGetHostAtomicCapabilities(&forms, &add, 0, 0));
  SHOW(cudaDeviceGetHostAtomicCapabilities(&forms, &add, 1, 99));
  SHOW(cudaDeviceGetP2PAtomicCapabilities(&forms, &add, 1, 0, 0));

  cudaAsyncCallbackHandle_t handle = nullptr;
  SHOW(cudaDeviceRegisterAsyncNotification(0, nullptr, nullptr, &handle));
  SHOW(cudaDeviceRegisterAsyncNotification(99, notice, nullptr, &handle));
  SHOW(cudaDeviceRegisterAsyncNotification(0, notice, nullptr, &handle));
  SHOW(cudaDeviceUnregisterAsyncNotification(0, nullptr));
  SHOW(cudaDeviceUnregisterAsyncNotification(0, handle));
}
