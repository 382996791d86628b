// flags: -lnvidia-ml
// NVML describes the device as the runtime does.
#include <nvml.h>

#include <cstring>

#include "Inputs/arrays.h"

int main() {
  unsigned count = 0, megahertz = 0, bits = 0, index = 1, again = 2;
  SHOW(nvmlDeviceGetCount(&count));
  MUST(nvmlInit());
  MUST(nvmlDeviceGetCount(&count));
  char address[32], name[NVML_DEVICE_NAME_V2_BUFFER_SIZE], uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
  cudaDeviceProp properties;
  nvmlDevice_t device, same;
  nvmlMemory_t memory;
  int major = 0, minor = 0;
  MUST(cudaGetDeviceProperties(&properties, 0));
  MUST(cudaDeviceGetPCIBusId(address, sizeof address, 0));
  MUST(nvmlDeviceGetHandleByPciBusId(address, &device));
  MUST(nvmlDeviceGetName(device, name, sizeof name));
  MUST(nvmlDeviceGetUUID(device, uuid, sizeof uuid));
  MUST(nvmlDeviceGetHandleByUUID(uuid, &same));
  MUST(nvmlDeviceGetIndex(device, &index));
  MUST(nvmlDeviceGetIndex(same, &again));
  MUST(nvmlDeviceGetCudaComputeCapability(device, &major, &minor));
  MUST(nvmlDeviceGetMemoryInfo(device, &memory));
  MUST(nvmlDeviceGetClock(device, NVML_CLOCK_MEM, NVML_CLOCK_ID_CURRENT, &megahertz));
  MUST(nvmlDeviceGetMemoryBusWidth(device, &bits));
  nvmlBrandType_t brand = NVML_BRAND_COUNT;
  MUST(nvmlDeviceGetBrand(device, &brand));
  SHOW((brand == NVML_BRAND_UNKNOWN) == !strstr(name, "NVIDIA"));
  SHOW(index == again && !strcmp(name, properties.name));
  SHOW(major == properties.major && minor == properties.minor);
  SHOW(memory.total >= properties.totalGlobalMem && memory.free <= memory.total);
  SHOW(megahertz > 0 && bits == properties.memoryBusWidth);
  SHOW(nvmlDeviceGetName(device, name, 2));
  puts(nvmlErrorString(nvmlDeviceGetHandleByIndex(count, &device)));
  return nvmlShutdown();
}
