// A device's part in the driver API's virtual memory calls. The core has checked every range.
#pragma once

#include "backend/backend.h"

namespace heddle::backend {

/// Of every address and size here. It is a GPU's large page.
inline constexpr size_t kMappingGranularity = size_t{2} << 20;

/// Memory that has no address until it is mapped.
class PhysicalMemory {
 public:
  virtual ~PhysicalMemory() = default;
  /// Nothing may access it there until `set_access`.
  virtual Status map(Address address, size_t bytes) = 0;
  /// A new file descriptor for `VirtualMemory::import` in another process.
  virtual Result<int> share() = 0;
};

class VirtualMemory {
 public:
  virtual ~VirtualMemory() = default;
  /// `wanted` is only a wish.
  virtual Result<Address> reserve(size_t bytes, size_t alignment, Address wanted) = 0;
  virtual Status unreserve(Address address, size_t bytes) = 0;
  virtual Result<std::shared_ptr<PhysicalMemory>> create(size_t bytes, bool shareable) = 0;
  virtual Result<std::shared_ptr<PhysicalMemory>> import(int descriptor) = 0;
  /// `widest` is what some device may do, for devices that cannot be told apart.
  virtual Status set_access(Address address, size_t bytes, cudaMemAccessFlags own, cudaMemAccessFlags widest) = 0;
  virtual Status unmap(Address address, size_t bytes) = 0;
};

}  // namespace heddle::backend
