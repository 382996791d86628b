// Loads NVIDIA's driver, and lists its devices.
#include <dlfcn.h>

#include <cstdlib>

#include "backend/gpu/gpu_context.h"
#include "backend/virtual_memory.h"

#define HEDDLE_QUOTE(text) #text

namespace heddle::gpu {
namespace {

/// The code is `cudaErrorNoDevice` where there is simply no GPU, and another where a driver is there but of no use.
Status load_driver() {
  // `heddle exec` hides NVIDIA's driver behind Heddle's, and names it here.
  const char* named = std::getenv("HEDDLE_GPU_DRIVER");
  std::string name = named && *named ? named : "libcuda.so.1";
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    std::string reason = dlerror();
    if (reason.starts_with(name + ": cannot open"))
      return Status::error("NVIDIA's driver (libcuda.so.1) cannot be loaded", cudaErrorNoDevice);
    return Status::error("NVIDIA's driver cannot be loaded: " + reason, cudaErrorInitializationError);
  }
  if (dlsym(library, "__heddle_driver"))
    return Status::error("the libcuda.so.1 on the library path is Heddle's, not NVIDIA's", cudaErrorNoDevice);
  driver.library = library;
  const char* missing = nullptr;
  auto find = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    if (!function) missing = symbol;
  };
#define HEDDLE_DRIVER(name) find(driver.name, HEDDLE_QUOTE(name));
#define HEDDLE_OLD_DRIVER(name, symbol, ...) find(driver.name, symbol);
#include "backend/gpu/driver.def"
  if (CUresult started = driver.cuInit ? driver.cuInit(0) : CUDA_SUCCESS)
    return Status::error(
        "NVIDIA's driver says: " + (error_text(started) ? error_text(started) : "error " + std::to_string(started)),
        started);
  if (!missing) return {};
  return Status::error(std::string("NVIDIA's driver is too old: it lacks ") + missing, cudaErrorInsufficientDriver);
}

class GpuDevice final : public backend::Device {
 public:
  explicit GpuDevice(CUdevice device) : device_(device) { driver.cuDeviceTotalMem(&total_bytes_, device); }

  std::string name() override {
    char text[256] = {};
    driver.cuDeviceGetName(text, sizeof text - 1, device_);
    return text;
  }

  cudaUUID_t uuid() override {
    cudaUUID_t result{};
    driver.get_uuid(&result, device_);
    return result;
  }

  size_t total_memory() override { return total_bytes_; }

  Result<int> attribute(cudaDeviceAttr attribute) override {
    int value = 0;
    HEDDLE_TRY(check(driver.cuDeviceGetAttribute(&value, CUdevice_attribute(attribute), device_)));
    return value;
  }

  Result<int> peer_attribute(cudaDeviceP2PAttr attribute, Device& peer) override {
    int value = 0;
    HEDDLE_TRY(check(driver.cuDeviceGetP2PAttribute(&value, CUdevice_P2PAttribute(attribute), device_,
                                                    static_cast<GpuDevice&>(peer).device_)));
    return value;
  }

  backend::VirtualMemory& virtual_memory() override { return *virtual_memory_; }
  int greatest_priority() override { return greatest_priority_; }

  Result<std::shared_ptr<backend::Context>> open(bool primary, unsigned flags) override {
    CUcontext handle = nullptr;
    flags &= ~cudaDeviceMapHost;  // Always on.
    if (primary && flags) HEDDLE_TRY(check(driver.cuDevicePrimaryCtxSetFlags(device_, flags)));
    HEDDLE_TRY(check(primary ? driver.cuDevicePrimaryCtxRetain(&handle, device_)
                             : driver.create_context(&handle, flags, device_)));
    auto context = std::make_shared<GpuContext>(device_, handle, primary);
    HEDDLE_TRY(context->call(driver.cuCtxGetStreamPriorityRange, nullptr, &greatest_priority_));
    return {context};
  }

 private:
  CUdevice device_;
  std::unique_ptr<backend::VirtualMemory> virtual_memory_ = create_virtual_memory(device_);
  size_t total_bytes_ = 0;
  int greatest_priority_ = 0;
};

Result<backend::Devices> list_devices() {
  HEDDLE_TRY(load_driver());
  int count = 0;
  driver.cuDeviceGetCount(&count);
  backend::Devices devices;
  for (int ordinal = 0; ordinal < count; ++ordinal)
    if (CUdevice device{}; driver.cuDeviceGet(&device, ordinal) == CUDA_SUCCESS)
      devices.push_back(std::make_unique<GpuDevice>(device));
  if (devices.empty()) return Status::error("NVIDIA's driver finds no GPU", cudaErrorNoDevice);
  return devices;
}

}  // namespace
}  // namespace heddle::gpu

heddle::Result<heddle::backend::Devices> heddle::backend::find_gpu_devices() { return gpu::list_devices(); }
