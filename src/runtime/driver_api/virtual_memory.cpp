// The driver API: address ranges and physical memory, managed apart.
//
// The rest of the runtime sees each run of adjacent mappings that some device may access as one allocation, since a
// copy may cross from one mapping to the next.
#include "runtime/driver_api/driver_call.h"
#include "runtime/driver_api/driver_state.h"
#include "runtime/memory.h"
#include "runtime/tool.h"

namespace heddle::runtime {
namespace {

using backend::kMappingGranularity;
using Mappings = std::map<Address, Mapping>;

bool is_whole(uint64_t address, size_t bytes) { return bytes && (address | bytes) % kMappingGranularity == 0; }

/// Addresses are the process's, so any device can manage them.
backend::VirtualMemory& addresses(Call& call) { return call.runtime.devices[0]->backend->virtual_memory(); }

Result<Device*> device_at(Call& call, const CUmemLocation& location) {
  HEDDLE_TRY(require(location.type != CU_MEM_LOCATION_TYPE_INVALID));
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE)
    return refuse(cudaErrorNotSupported, "the virtual memory calls take only a device as a location");
  return call.device(location.id);
}

Result<Device*> check_properties(Call& call, const CUmemAllocationProp* properties) {
  HEDDLE_TRY(require(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED));
  if (properties->requestedHandleTypes > CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
    return refuse(cudaErrorNotSupported, "memory can be shared only through a file descriptor");
  return device_at(call, properties->location);
}

Result<std::shared_ptr<PhysicalAllocation>> find_memory(Call& call, CUmemGenericAllocationHandle handle) {
  return DriverState::of(call).physical_allocations.find(pointer_to(handle), cudaErrorInvalidValue);
}

Status retain(Call& call, CUmemGenericAllocationHandle* handle, const std::shared_ptr<PhysicalAllocation>& memory) {
  HEDDLE_TRY(store(handle, memory.get()));
  ++DriverState::of(call).physical_allocations.add(memory, nullptr)->references;
  return {};
}

/// The entry of a map by address that holds all of a range, or its end.
template <class Map>
auto holder_of(Map& ranges, Address address, size_t bytes) {
  auto entry = ranges.upper_bound(address);
  if (entry == ranges.begin()) return ranges.end();
  size_t room = (--entry)->second.bytes;
  return bytes <= room && address - entry->first <= room - bytes ? entry : ranges.end();
}

Result<Mappings*> mappings_around(Call& call, Address address, size_t bytes) {
  auto& reservations = DriverState::of(call).reservations;
  auto entry = holder_of(reservations, address, bytes);
  if (entry != reservations.end()) return &entry->second.mappings;
  return refuse(cudaErrorInvalidValue, "the range does not lie within one that cuMemAddressReserve gave");
}

Result<Mapping*> mapping_at(Call& call, Address address) {
  HEDDLE_ASSIGN(Mappings * mappings, mappings_around(call, address, 1));
  auto entry = holder_of(*mappings, address, 1);
  HEDDLE_TRY(require(entry != mappings->end()));
  return &entry->second;
}

/// The starts of the mappings that make up exactly this range.
Result<std::vector<Address>> tiles_of(const Mappings& mappings, Address address, size_t bytes) {
  std::vector<Address> starts;
  Address next = address;
  for (auto entry = mappings.find(next); entry != mappings.end() && next - address < bytes;
       entry = mappings.find(next)) {
    starts.push_back(next);
    next += entry->second.bytes;
  }
  if (bytes && next - address == bytes) return starts;
  return refuse(cudaErrorInvalidValue, "the range is not made of whole mappings");
}

/// The bytes and a device of each accessible run, by its start.
std::map<Address, std::pair<size_t, int>> accessible_runs(const Mappings& mappings) {
  std::map<Address, std::pair<size_t, int>> runs;
  for (const auto& [address, mapping] : mappings) {
    if (mapping.access.empty()) continue;
    bool extends = !runs.empty() && runs.rbegin()->first + runs.rbegin()->second.first == address;
    auto& run = extends ? runs.rbegin()->second : runs[address] = {0, mapping.access.begin()->first};
    run.first += mapping.bytes;
  }
  return runs;
}

/// Lets `change` alter each mapping of a range, and then brings the runtime's allocations up to date.
template <class Change>
Status change_mappings(Call& call, Address address, size_t bytes, Change change) {
  HEDDLE_ASSIGN(Mappings * mappings, mappings_around(call, address, bytes));
  HEDDLE_ASSIGN(std::vector<Address> starts, tiles_of(*mappings, address, bytes));
  auto before = accessible_runs(*mappings);
  Status status;
  for (Address start : starts)
    if (status.ok()) status = change(*mappings, start);
  auto after = accessible_runs(*mappings);
  for (const auto& [start, run] : before) {
    if (auto same = after.find(start); same != after.end() && same->second == run) continue;
    if (call.runtime.allocations.erase(start) && tool) tool->freed(start, nullptr);
  }
  for (const auto& [start, run] : after) {
    if (call.runtime.allocations.contains(start)) continue;
    Context* context = call.runtime.devices[run.second]->primary.get();
    add_allocation(call, {start, run.first, MemoryKind::Device, Allocation::Origin::Variable, context});
  }
  return status;
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* granularity, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags option) {
  return with_devices([&](Call& call) {
    HEDDLE_TRY(check_properties(call, properties).status());
    HEDDLE_TRY(require(unsigned(option) <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
    return store(granularity, kMappingGranularity);
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment, CUdeviceptr wanted,
                             unsigned long long flags) {
  return with_devices([&](Call& call) {
    HEDDLE_TRY(require(address && is_whole(wanted, bytes) && (alignment & (alignment - 1)) == 0 && flags == 0));
    HEDDLE_ASSIGN(Address start, addresses(call).reserve(bytes, std::max(alignment, kMappingGranularity), wanted));
    DriverState::of(call).reservations[start].bytes = bytes;
    return store(address, start);
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return with_devices([&](Call& call) {
    auto& reservations = DriverState::of(call).reservations;
    auto entry = reservations.find(address);
    HEDDLE_TRY(require(entry != reservations.end() && entry->second.bytes == bytes && entry->second.mappings.empty()));
    reservations.erase(entry);
    return addresses(call).unreserve(address, bytes);
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(Device * device, check_properties(call, properties));
    HEDDLE_TRY(require(is_whole(0, bytes) && flags == 0));
    auto memory = std::make_shared<PhysicalAllocation>(PhysicalAllocation{*properties, bytes});
    memory->properties.allocFlags = {};  // Hints, of which a program may ask whether they were taken.
    HEDDLE_ASSIGN(memory->backend, device->backend->virtual_memory().create(bytes, properties->requestedHandleTypes));
    return retain(call, handle, memory);
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(auto memory, find_memory(call, handle));
    return --memory->references ? Status() : DriverState::of(call).physical_allocations.remove(memory.get());
  });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(Mapping * mapping, mapping_at(call, address_of(address)));
    return retain(call, handle, mapping->memory);
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(auto memory, find_memory(call, handle));
    return store(properties, memory->properties);
  });
}

CUresult cuMemExportToShareableHandle(void* shareable, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(auto memory, find_memory(call, handle));
    HEDDLE_TRY(require(shareable && flags == 0 && type && type == memory->properties.requestedHandleTypes));
    return store(static_cast<int*>(shareable), memory->backend->share());
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* shareable,
                                        CUmemAllocationHandleType type) {
  return with_devices([&](Call& call) {
    Device& device = call.current_context()->device;
    CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, type, {CU_MEM_LOCATION_TYPE_DEVICE, device.ordinal}};
    HEDDLE_TRY(require(type));
    HEDDLE_TRY(check_properties(call, &properties).status());
    HEDDLE_ASSIGN(auto imported, device.backend->virtual_memory().import(int(address_of(shareable))));
    return retain(call, handle, std::make_shared<PhysicalAllocation>(PhysicalAllocation{properties, {}, imported}));
  });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return with_devices([&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto memory, find_memory(call, handle));
    HEDDLE_TRY(
        require(is_whole(address, bytes) && bytes <= memory->bytes.value_or(bytes) && offset == 0 && flags == 0));
    HEDDLE_ASSIGN(Mappings * mappings, mappings_around(call, address, bytes));
    auto next = mappings->lower_bound(address);
    if (holder_of(*mappings, address, 1) != mappings->end() ||
        (next != mappings->end() && next->first < address + bytes))
      return refuse(cudaErrorInvalidValue, "cuMemMap was given a range of which a part is mapped already");
    HEDDLE_TRY(memory->backend->map(address, bytes));
    (*mappings)[address] = {bytes, memory};
    return {};
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return with_devices([&](Call& call) {
    // Work that is still queued would otherwise fault the process, not the device.
    std::vector<Context*> contexts;
    call.runtime.contexts.for_each([&](Context& context) { contexts.push_back(&context); });
    for (Context* context : contexts)
      if (context->is_open && call.runtime.captures.empty()) (void)synchronize(call, *context);
    return change_mappings(call, address, bytes, [&](Mappings& mappings, Address start) {
      return addresses(call).unmap(start, mappings.extract(start).mapped().bytes);
    });
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* access, size_t count) {
  return with_devices([&](Call& call) {
    HEDDLE_TRY(require(access && count));
    return change_mappings(call, address, bytes, [&](Mappings& mappings, Address start) -> Status {
      Mapping& mapping = mappings[start];
      for (const auto& [location, flags] : std::span(access, count)) {
        HEDDLE_ASSIGN(Device * device, device_at(call, location));
        HEDDLE_TRY(require(flags <= CU_MEM_ACCESS_FLAGS_PROT_READ || flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
        mapping.access[device->ordinal] = flags;
        std::erase_if(mapping.access, [](const auto& entry) { return !entry.second; });
        int widest = 0;
        for (const auto& [ordinal, allowed] : mapping.access) widest |= allowed;
        HEDDLE_TRY(device->backend->virtual_memory().set_access(start, mapping.bytes, cudaMemAccessFlags(flags),
                                                                cudaMemAccessFlags(widest)));
      }
      return {};
    });
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return with_devices([&](Call& call) {
    HEDDLE_TRY(require(location));
    HEDDLE_ASSIGN(Device * device, device_at(call, *location));
    HEDDLE_ASSIGN(Mapping * mapping, mapping_at(call, address));
    auto entry = mapping->access.find(device->ordinal);
    return store(flags, entry == mapping->access.end() ? CU_MEM_ACCESS_FLAGS_PROT_NONE : entry->second);
  });
}

}  // extern "C"
}  // namespace heddle::runtime
