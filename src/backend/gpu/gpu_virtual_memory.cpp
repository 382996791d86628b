// Virtual memory on a GPU. These calls of the driver need no context.
#include "backend/gpu/gpu_context.h"
#include "backend/virtual_memory.h"

namespace heddle::gpu {
namespace {

using backend::Address;
using backend::PhysicalMemory;

class GpuPhysicalMemory final : public PhysicalMemory {
 public:
  explicit GpuPhysicalMemory(CUmemGenericAllocationHandle handle) : handle_(handle) {}
  GpuPhysicalMemory(const GpuPhysicalMemory&) = delete;
  ~GpuPhysicalMemory() override { driver.cuMemRelease(handle_); }

  Status map(Address address, size_t bytes) override { return check(driver.cuMemMap(address, bytes, 0, handle_, 0)); }

  Result<int> share() override {
    int descriptor = -1;
    HEDDLE_TRY(
        check(driver.cuMemExportToShareableHandle(&descriptor, handle_, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0)));
    return descriptor;
  }

 private:
  CUmemGenericAllocationHandle handle_;
};

class GpuVirtualMemory final : public backend::VirtualMemory {
 public:
  explicit GpuVirtualMemory(CUdevice device) : location_{CU_MEM_LOCATION_TYPE_DEVICE, device} {}

  Result<Address> reserve(size_t bytes, size_t alignment, Address wanted) override {
    CUdeviceptr address = 0;
    HEDDLE_TRY(check(driver.cuMemAddressReserve(&address, bytes, alignment, wanted, 0)));
    return address;
  }

  Status unreserve(Address address, size_t bytes) override { return check(driver.cuMemAddressFree(address, bytes)); }

  Result<std::shared_ptr<PhysicalMemory>> create(size_t bytes, bool shareable) override {
    CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED,
                                   shareable ? CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR : CU_MEM_HANDLE_TYPE_NONE,
                                   location_};
    CUmemGenericAllocationHandle handle = 0;
    HEDDLE_TRY(check(driver.cuMemCreate(&handle, bytes, &properties, 0)));
    return {std::make_shared<GpuPhysicalMemory>(handle)};
  }

  Result<std::shared_ptr<PhysicalMemory>> import(int descriptor) override {
    CUmemGenericAllocationHandle handle = 0;
    HEDDLE_TRY(check(driver.cuMemImportFromShareableHandle(&handle, reinterpret_cast<void*>(intptr_t{descriptor}),
                                                           CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)));
    return {std::make_shared<GpuPhysicalMemory>(handle)};
  }

  Status set_access(Address address, size_t bytes, cudaMemAccessFlags own, cudaMemAccessFlags) override {
    CUmemAccessDesc access{location_, CUmemAccess_flags(own)};
    return check(driver.cuMemSetAccess(address, bytes, &access, 1));
  }

  Status unmap(Address address, size_t bytes) override { return check(driver.cuMemUnmap(address, bytes)); }

 private:
  CUmemLocation location_;
};

}  // namespace

std::unique_ptr<backend::VirtualMemory> create_virtual_memory(CUdevice device) {
  return std::make_unique<GpuVirtualMemory>(device);
}

}  // namespace heddle::gpu
