#include "runtime/memory.h"

#include <algorithm>

#include "runtime/tool.h"

namespace heddle::runtime {
namespace {

using Origin = Allocation::Origin;

constexpr size_t kPitchAlignment = 512;
constexpr size_t kAdvicePageBytes = 4096;

/// The allocation that starts exactly at an address, or null.
std::shared_ptr<Allocation> allocation_at(Call& call, Address address) {
  auto entry = call.runtime.allocations.find(address);
  return entry == call.runtime.allocations.end() ? nullptr : entry->second;
}

/// Freeing waits for the work that may still use the memory, and reports its fault.
Status release(Call& call, const Allocation& allocation) {
  HEDDLE_TRY(check_uncapturable_call(call, "memory was freed"));
  if (allocation.origin != Origin::Graph) call.runtime.allocations.erase(allocation.address);
  if (allocation.twin != allocation.address) call.runtime.allocations.erase(allocation.twin);
  Context& owner = *allocation.context;
  for (const auto& device : call.runtime.devices) {
    Context& other = *device->primary;
    bool may_use = allocation.kind != MemoryKind::Device || &other == &call.context() || other.peers.contains(&owner);
    if (&other != &owner && other.is_open && may_use) (void)synchronize(call, other);
  }
  HEDDLE_TRY(synchronize(call, owner));
  if (allocation.origin == Origin::Graph) return {};
  if (tool) tool->freed(allocation.address, nullptr);
  if (allocation.origin == Origin::Pool) return return_to_pool(allocation, nullptr);
  if (allocation.origin == Origin::Imported) return owner.backend->close_imported(allocation.address);
  return owner.backend->release(allocation.kind, allocation.address, allocation.bytes);
}

Result<int> device_at(Call& call, cudaMemLocation location) {
  HEDDLE_TRY(
      require(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent));
  if (location.type != cudaMemLocationTypeDevice) return cudaCpuDeviceId;
  HEDDLE_TRY(call.device(location.id).status());
  return location.id;
}

/// The records that cover the pages of a range of managed memory, split so that they cover no more.
Result<std::vector<Advice*>> advice_for(Call& call, Address address, size_t bytes) {
  Allocation* allocation = find_allocation(call, address);
  HEDDLE_TRY(require(allocation && allocation->kind == MemoryKind::Managed && bytes > 0 &&
                     bytes <= allocation->address + allocation->bytes - address));
  std::map<Address, Advice>& records = allocation->advice;
  records.try_emplace(0);
  auto split = [&](Address at) {
    at = at / kAdvicePageBytes * kAdvicePageBytes;
    return records.emplace(at, std::prev(records.upper_bound(at))->second).first;
  };
  std::vector<Advice*> covering;
  for (auto record = split(address), end = split(address + bytes + kAdvicePageBytes - 1); record != end; ++record)
    covering.push_back(&record->second);
  return covering;
}

/// A GPU that can reach pageable memory takes hints for it too. Only its driver keeps them.
Result<std::vector<Advice*>> advice_to_change(Call& call, Address address, size_t bytes) {
  Result<int> reaches = call.context().device.backend->attribute(cudaDevAttrPageableMemoryAccess);
  if (reaches.ok() && *reaches && !find_allocation(call, address)) return std::vector<Advice*>();
  return advice_for(call, address, bytes);
}

int location_type(int device) {
  if (device == cudaInvalidDeviceId) return cudaMemLocationTypeInvalid;
  return device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

}  // namespace

Allocation& add_allocation(Call& call, Allocation allocation) {
  if (!allocation.twin) allocation.twin = allocation.address;
  if (tool && allocation.origin != Origin::Alias)
    tool->allocated(allocation.kind, allocation.address, allocation.bytes, allocation.twin);
  if (tool && (allocation.origin == Origin::Variable || allocation.origin == Origin::Graph))
    tool->lent(allocation.address, allocation.origin == Origin::Variable);
  std::shared_ptr<Allocation>& entry = call.runtime.allocations[allocation.address];
  entry = std::make_shared<Allocation>(std::move(allocation));
  return *entry;
}

Allocation* find_allocation(Call& call, Address address) {
  auto next = call.runtime.allocations.upper_bound(address);
  if (next == call.runtime.allocations.begin()) return nullptr;
  Allocation& allocation = *std::prev(next)->second;
  return address - allocation.address < allocation.bytes ? &allocation : nullptr;
}

Result<Address> allocate(Call& call, MemoryKind kind, size_t bytes, unsigned flags) {
  if (bytes == 0) return Address{0};
  HEDDLE_TRY(check_uncapturable_call(call, "memory was allocated"));
  Context& context = call.context();
  Result<Address> address = context.backend->allocate(kind, bytes, flags);
  if (address.status().code() == cudaErrorMemoryAllocation) {
    trim_pools(context.device, false);
    address = context.backend->allocate(kind, bytes, flags);
  }
  if (address.ok()) add_allocation(call, {*address, bytes, kind, Origin::Program, &context, flags});
  if (address.status().code() != cudaErrorMemoryAllocation) return address;
  return refuse(cudaErrorMemoryAllocation, "there is no room for " + std::to_string(bytes) +
                                               " more bytes; the device has " +
                                               std::to_string(context.device.backend->total_memory()) + " in all");
}

Result<cudaPitchedPtr> allocate_pitched(Call& call, cudaExtent extent) {
  size_t pitch = (extent.width + kPitchAlignment - 1) / kPitchAlignment * kPitchAlignment, bytes = 0;
  bool overflows = pitch < extent.width || __builtin_mul_overflow(pitch, extent.height, &bytes) ||
                   __builtin_mul_overflow(bytes, extent.depth, &bytes);
  HEDDLE_TRY(require(!overflows, cudaErrorMemoryAllocation));
  HEDDLE_ASSIGN(Address address, allocate(call, MemoryKind::Device, bytes));
  return cudaPitchedPtr{pointer_to(address), bytes ? pitch : 0, extent.width, extent.height};
}

Status free_device_memory(Call& call, Address address) {
  if (!address) return {};
  std::shared_ptr<Allocation> allocation = allocation_at(call, address);
  if (allocation && allocation->is_of_imported_pool()) return close_imported_memory(call, address);
  if (allocation && allocation->kind == MemoryKind::Pinned)
    return refuse(cudaErrorInvalidValue, "cudaFree was given pinned memory; free that with cudaFreeHost");
  if (!allocation || allocation->kind == MemoryKind::Registered || allocation->origin == Origin::Variable ||
      allocation->origin == Origin::Alias || allocation->origin == Origin::Imported ||
      (allocation->origin == Origin::Graph && !allocation->graph_hold))
    return refuse(cudaErrorInvalidValue,
                  "cudaFree was given a pointer that cudaMalloc did not return, or that is already free");
  Status status = release(call, *allocation);
  allocation->graph_hold.reset();
  return status;
}

Status free_pinned_memory(Call& call, Address address) {
  if (!address) return {};
  std::shared_ptr<Allocation> allocation = allocation_at(call, address);
  if (allocation && allocation->kind == MemoryKind::Pinned) return release(call, *allocation);
  return refuse(cudaErrorInvalidValue,
                "cudaFreeHost was given a pointer that cudaMallocHost did not return, or that is already free");
}

Status close_imported_memory(Call& call, Address address) {
  std::shared_ptr<Allocation> allocation = allocation_at(call, address);
  HEDDLE_TRY(require(allocation && allocation->origin == Origin::Imported));
  return --allocation->openings ? allocation->context->backend->close_imported(address) : release(call, *allocation);
}

Status register_memory(Call& call, Address address, size_t bytes, unsigned flags) {
  HEDDLE_TRY(require(address && bytes && address + bytes > address && flags < 2 * cudaHostRegisterReadOnly));
  auto next = call.runtime.allocations.lower_bound(address);
  Allocation* overlap = find_allocation(call, address);
  if (!overlap && next != call.runtime.allocations.end() && next->first < address + bytes) overlap = next->second.get();
  if (overlap)
    return fail(overlap->kind == MemoryKind::Registered ? cudaErrorHostMemoryAlreadyRegistered : cudaErrorInvalidValue);
  HEDDLE_ASSIGN(Address twin, call.context().backend->register_memory(address, bytes, flags));
  add_allocation(call, {address, bytes, MemoryKind::Registered, Origin::Program, &call.context(), flags, twin});
  if (twin != address)
    add_allocation(call, {twin, bytes, MemoryKind::Pinned, Origin::Alias, &call.context(), flags, address});
  return {};
}

Status unregister_memory(Call& call, Address address) {
  HEDDLE_TRY(require(address));
  const Allocation* holder = find_allocation(call, address);
  HEDDLE_TRY(require(holder, cudaErrorHostMemoryNotRegistered));
  HEDDLE_TRY(require(holder->kind == MemoryKind::Registered && holder->address == address));
  return release(call, *allocation_at(call, address));
}

Result<backend::MemoryInfo> memory_info(Call& call) {
  trim_pools(call.context().device, true);
  return call.context().backend->memory_info();
}

cudaPointerAttributes pointer_attributes(Call& call, Address address) {
  const Allocation* allocation = find_allocation(call, address);
  if (!allocation) return {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, pointer_to(address)};
  int device = allocation->context->device.ordinal;
  void* same = pointer_to(address);
  void* twin = pointer_to(address - allocation->address + allocation->twin);
  switch (allocation->kind) {
    case MemoryKind::Device: return {cudaMemoryTypeDevice, device, same, nullptr};
    case MemoryKind::Managed: return {cudaMemoryTypeManaged, device, same, same};
    case MemoryKind::Registered: return {cudaMemoryTypeHost, device, twin, same};
    default: return {cudaMemoryTypeHost, device, same, twin};
  }
}

void forget_memory(Call& call, const Context& context) {
  for (const auto& [address, allocation] : std::map(call.runtime.allocations)) {
    if (allocation->context != &context) continue;
    call.runtime.allocations.erase(address);
    if (tool) tool->freed(address, nullptr);
    if (allocation->origin == Origin::Imported) (void)context.backend->close_imported(address);
    if (allocation->pool) (void)return_to_pool(*allocation, nullptr);
    if (allocation->origin == Origin::Program || allocation->origin == Origin::Graph)
      (void)context.backend->release(allocation->kind, address, allocation->bytes);
  }
  for (const auto& device : call.runtime.devices) trim_pools(*device, false);
}

Status advise(Call& call, Address address, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
  HEDDLE_TRY(require(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy));
  bool has_location = advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
  HEDDLE_ASSIGN(int device, has_location ? device_at(call, location) : cudaCpuDeviceId);
  HEDDLE_ASSIGN(auto records, advice_to_change(call, address, bytes));
  HEDDLE_TRY(call.context().backend->advise(address, bytes, advice, device));
  for (Advice* record : records) {
    switch (advice) {
      case cudaMemAdviseSetReadMostly: record->read_mostly = true; break;
      case cudaMemAdviseUnsetReadMostly: record->read_mostly = false; break;
      case cudaMemAdviseSetPreferredLocation: record->preferred_location = device; break;
      case cudaMemAdviseUnsetPreferredLocation: record->preferred_location = cudaInvalidDeviceId; break;
      case cudaMemAdviseSetAccessedBy: record->accessed_by.insert(device); break;
      case cudaMemAdviseUnsetAccessedBy: record->accessed_by.erase(device); break;
    }
  }
  return {};
}

Status prefetch(Call& call, Address address, size_t bytes, cudaMemLocation location, Stream& stream) {
  HEDDLE_ASSIGN(int device, device_at(call, location));
  HEDDLE_ASSIGN(auto records, advice_to_change(call, address, bytes));
  if (stream.capture)
    return invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported, "a prefetch cannot be captured");
  for (Advice* record : records) record->last_prefetch_location = device;
  return stream.context.backend->prefetch(address, bytes, device, *stream.queue);
}

Status range_attribute(Call& call, Address address, size_t bytes, cudaMemRangeAttribute attribute, std::span<int> out) {
  HEDDLE_TRY(require(out.size() == 1 || (attribute == cudaMemRangeAttributeAccessedBy && !out.empty())));
  HEDDLE_ASSIGN(auto records, advice_for(call, address, bytes));
  Advice common = *records.front();
  for (const Advice* record : records) {
    common.read_mostly &= record->read_mostly;
    if (record->preferred_location != common.preferred_location) common.preferred_location = cudaInvalidDeviceId;
    if (record->last_prefetch_location != common.last_prefetch_location)
      common.last_prefetch_location = cudaInvalidDeviceId;
    std::erase_if(common.accessed_by, [&](int device) { return !record->accessed_by.contains(device); });
  }
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly: return store(out.data(), common.read_mostly);
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId: return store(out.data(), common.preferred_location);
    case cudaMemRangeAttributePreferredLocationType: return store(out.data(), location_type(common.preferred_location));
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId: return store(out.data(), common.last_prefetch_location);
    case cudaMemRangeAttributeLastPrefetchLocationType:
      return store(out.data(), location_type(common.last_prefetch_location));
    case cudaMemRangeAttributeAccessedBy:
      std::ranges::fill(out, cudaInvalidDeviceId);
      std::copy_n(common.accessed_by.begin(), std::min(common.accessed_by.size(), out.size()), out.begin());
      return {};
  }
  return fail(cudaErrorInvalidValue);
}

}  // namespace heddle::runtime
