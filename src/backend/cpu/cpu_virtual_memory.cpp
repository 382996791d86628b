#include "backend/cpu/cpu_virtual_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include "os/memory.h"

namespace heddle::cpu {
namespace {

using backend::Address;
using backend::PhysicalMemory;

/// For libraries and device-side copies, which ask before they touch memory.
void note_access(Address address, size_t bytes, bool is_allowed) {
  AddressSpace& space = AddressSpace::get();
  for (Address page = address; page < address + bytes; page += backend::kMappingGranularity) {
    space.forget_host_memory(space.bytes_at(page));
    if (is_allowed) space.admit_host_memory(space.bytes_at(page), backend::kMappingGranularity);
  }
}

class MemoryInFile final : public PhysicalMemory {
 public:
  MemoryInFile(int file, size_t bytes, DeviceShare* payer) : file_(file), bytes_(bytes), payer_(payer) {
    if (payer) payer->used_bytes += bytes;
  }
  MemoryInFile(const MemoryInFile&) = delete;
  ~MemoryInFile() override {
    close(file_);
    if (payer_) payer_->used_bytes -= bytes_;
  }

  Status map(Address address, size_t bytes) override {
    HEDDLE_TRY(require(bytes <= bytes_));
    return require(os::map_file(AddressSpace::get().bytes_at(address), bytes, file_, false), cudaErrorMemoryAllocation);
  }

  Result<int> share() override {
    int copy = fcntl(file_, F_DUPFD_CLOEXEC, 0);
    HEDDLE_TRY(require(copy >= 0, cudaErrorOperatingSystem));
    return copy;
  }

 private:
  int file_;
  size_t bytes_;
  DeviceShare* payer_;
};

class CpuVirtualMemory final : public backend::VirtualMemory {
 public:
  explicit CpuVirtualMemory(DeviceShare& device) : device_(device) {}

  Result<Address> reserve(size_t bytes, size_t alignment, Address) override {
    return AddressSpace::get().take_range(bytes, alignment);
  }

  Status unreserve(Address address, size_t bytes) override {
    AddressSpace::get().give_range(address, bytes);
    return {};
  }

  Result<std::shared_ptr<PhysicalMemory>> create(size_t bytes, bool) override {
    size_t room = device_.total_bytes - std::min(device_.total_bytes, device_.used_bytes.load());
    HEDDLE_TRY(require(bytes <= room, cudaErrorMemoryAllocation));
    Result<int> file = os::create_memory_file(bytes);
    if (!file.ok()) return refuse(cudaErrorMemoryAllocation, "cuMemCreate " + file.status().message());
    return {std::make_shared<MemoryInFile>(*file, bytes, &device_)};
  }

  Result<std::shared_ptr<PhysicalMemory>> import(int descriptor) override {
    struct stat status = {};
    HEDDLE_TRY(require(fstat(descriptor, &status) == 0 && os::is_memory_file(descriptor)));
    int file = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    HEDDLE_TRY(require(file >= 0, cudaErrorOperatingSystem));
    return {std::make_shared<MemoryInFile>(file, status.st_size, nullptr)};
  }

  Status set_access(Address address, size_t bytes, cudaMemAccessFlags, cudaMemAccessFlags widest) override {
    static_assert(cudaMemAccessFlagsProtRead == PROT_READ &&
                  cudaMemAccessFlagsProtReadWrite == (PROT_READ | PROT_WRITE));
    note_access(address, bytes, widest == cudaMemAccessFlagsProtReadWrite);
    return require(mprotect(AddressSpace::get().bytes_at(address), bytes, widest) == 0, cudaErrorOperatingSystem);
  }

  Status unmap(Address address, size_t bytes) override {
    note_access(address, bytes, false);
    return require(os::map_nothing(AddressSpace::get().bytes_at(address), bytes), cudaErrorOperatingSystem);
  }

 private:
  DeviceShare& device_;
};

}  // namespace

std::unique_ptr<backend::VirtualMemory> create_virtual_memory(DeviceShare& device) {
  return std::make_unique<CpuVirtualMemory>(device);
}

}  // namespace heddle::cpu
