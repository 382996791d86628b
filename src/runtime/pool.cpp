// Stream-ordered allocation. A freed block keeps a marker of the point in its stream at which it was freed: the same
// stream may take it again at once, and any other once the marker is complete.
//
// CUDA trims a pool to its release threshold at each synchronisation. Here that waits until someone could notice, by
// asking how much memory is reserved or free, or until much is held.
#include "runtime/graph.h"
#include "runtime/memory.h"
#include "runtime/tool.h"

namespace heddle::runtime {
namespace {

constexpr size_t kBlockUnit = 512;
constexpr size_t kLazyBytes = size_t{64} << 20;
constexpr int kCandidates = 16;

void grow(Pool& pool, cudaMemPoolAttr current, size_t bytes) {
  uint64_t& high = pool.attributes[current + 1];
  high = std::max(high, pool.attributes[current] += bytes);
}

bool is_idle(const Pool::Block& block) {
  return !block.released || block.released->query().code() != cudaErrorNotReady;
}

Result<std::shared_ptr<backend::Marker>> mark(Stream& stream) {
  HEDDLE_ASSIGN(auto marker, stream.context.backend->create_marker(cudaEventDisableTiming));
  HEDDLE_TRY(stream.queue->record(*marker));
  return marker;
}

size_t reserved_bytes(const Pool& pool) { return pool.attributes[cudaMemPoolAttrReservedMemCurrent]; }

Result<std::pair<size_t, Pool::Block>> take_block(Call& call, Pool& pool, size_t bytes, Stream& stream) {
  auto block = tool && !tool->allows_reuse() ? pool.free_blocks.end() : pool.free_blocks.lower_bound(bytes);
  for (int tried = 0; block != pool.free_blocks.end() && block->first / 2 <= bytes; ++block) {
    if (block->second.stream_id != stream.id && !is_idle(block->second)) {
      // Rather than grow for as long as the host runs ahead of the device, make this stream wait.
      if (++tried < kCandidates || !pool.attributes[cudaMemPoolReuseAllowInternalDependencies]) continue;
      HEDDLE_TRY(stream.queue->wait(*block->second.released));
    }
    auto taken = pool.free_blocks.extract(block);
    return std::pair(taken.key(), taken.mapped());
  }

  Context& context = &stream.context.device == &pool.device ? stream.context : *pool.device.primary;
  HEDDLE_TRY(open_context(call, context));
  trim_pool(pool, std::max(pool.attributes[cudaMemPoolAttrReleaseThreshold],
                           pool.attributes[cudaMemPoolAttrUsedMemCurrent] + kLazyBytes));
  auto allocate_block = [&]() -> Result<Address> {
    HEDDLE_TRY(require(!pool.max_bytes || reserved_bytes(pool) + bytes <= pool.max_bytes, cudaErrorMemoryAllocation));
    return context.backend->allocate(MemoryKind::Device, bytes, 0);
  };
  Result<Address> address = allocate_block();
  if (!address.ok()) {
    trim_pools(pool.device, false);
    address = allocate_block();
  }
  HEDDLE_TRY(address.status());
  grow(pool, cudaMemPoolAttrReservedMemCurrent, bytes);
  return std::pair(bytes, Pool::Block{*address, &context});
}

}  // namespace

void Pool::adopt(size_t bytes, Block block) {
  grow(*this, cudaMemPoolAttrReservedMemCurrent, bytes);
  free_blocks.emplace(bytes, std::move(block));
}

std::shared_ptr<Pool> create_pool(Call& call, Device& device, size_t max_bytes) {
  auto pool = std::make_shared<Pool>(Pool{device, max_bytes});
  call.runtime.pools.add(pool, nullptr);
  std::erase_if(device.pools, [](const std::weak_ptr<Pool>& old) { return old.expired(); });
  device.pools.push_back(pool);
  return pool;
}

Status destroy_pool(Call& call, Pool& pool) {
  Device& device = pool.device;
  HEDDLE_TRY(require(&pool != device.default_pool.get()));
  if (device.current_pool.get() == &pool) device.current_pool = device.default_pool;
  // The default pool inherits the blocks, some of which may still be in use.
  for (const auto& [bytes, block] : std::exchange(pool.free_blocks, {})) device.default_pool->adopt(bytes, block);
  pool.is_destroyed = true;
  return call.runtime.pools.remove(&pool);
}

Result<Address> allocate_in_stream(Call& call, const std::shared_ptr<Pool>& pool, size_t bytes, Stream& stream) {
  if (pool->sharing == Pool::Sharing::Imported)
    return refuse(cudaErrorInvalidValue, "only the process that made a pool can allocate from it");
  if (bytes == 0) return Address{0};
  if (stream.capture) {
    HEDDLE_ASSIGN(AllocateMemory node, allocate_for_graph(call, pool->device, bytes));
    HEDDLE_TRY(capture_node(call, stream, node));
    return node.memory->address;
  }
  HEDDLE_TRY(require(bytes <= pool->device.backend->total_memory(), cudaErrorMemoryAllocation));
  HEDDLE_ASSIGN(auto taken, take_block(call, *pool, (bytes + kBlockUnit - 1) / kBlockUnit * kBlockUnit, stream));
  const auto& [block_bytes, block] = taken;
  grow(*pool, cudaMemPoolAttrUsedMemCurrent, bytes);
  add_allocation(call, {block.address, bytes, MemoryKind::Device, Allocation::Origin::Pool, block.context, 0, 0, pool,
                        block_bytes});
  return block.address;
}

Status return_to_pool(const Allocation& allocation, Stream* stream) {
  Pool::Block block{allocation.address, allocation.context};
  if (stream) {
    block.stream_id = stream->id;
    HEDDLE_ASSIGN(block.released, mark(*stream));
  }
  Pool* pool = allocation.pool.get();
  if (pool) pool->attributes[cudaMemPoolAttrUsedMemCurrent] -= allocation.bytes;
  size_t bytes = pool ? allocation.pool_block_bytes : allocation.bytes;
  if (pool && !pool->is_destroyed) {
    pool->free_blocks.emplace(bytes, std::move(block));
  } else {
    allocation.context->device.default_pool->adopt(bytes, std::move(block));
  }
  return {};
}

Status free_in_stream(Call& call, Address address, Stream& stream) {
  if (!address) return {};
  if (stream.capture) {
    HEDDLE_ASSIGN(FreeMemory node, free_for_graph(call, address));
    return capture_node(call, stream, node);
  }
  Allocation* allocation = find_allocation(call, address);
  if (allocation && allocation->is_of_imported_pool()) return close_imported_memory(call, address);
  if (allocation && allocation->kind == MemoryKind::Managed)
    return refuse(cudaErrorNotSupported, "cudaFreeAsync cannot free managed memory; use cudaFree");
  if (!allocation || allocation->address != address || allocation->kind != MemoryKind::Device ||
      allocation->origin == Allocation::Origin::Variable || allocation->origin == Allocation::Origin::Imported)
    return refuse(cudaErrorInvalidValue,
                  "cudaFreeAsync was given a pointer that is not the start of a device allocation, or is already free");
  if (allocation->origin == Allocation::Origin::Graph) {
    std::shared_ptr<GraphMemory> memory = std::move(allocation->graph_hold);
    HEDDLE_TRY(require(bool(memory)));
    HEDDLE_ASSIGN(memory->last_use, mark(stream));
    return {};
  }
  if (tool) tool->freed(address, stream.queue.get());
  HEDDLE_TRY(return_to_pool(*allocation, &stream));
  call.runtime.allocations.erase(address);
  return {};
}

void trim_pool(Pool& pool, size_t bytes_to_keep) {
  for (auto entry = pool.free_blocks.begin();
       entry != pool.free_blocks.end() && reserved_bytes(pool) > bytes_to_keep;) {
    const auto& [bytes, block] = *entry;
    if (!is_idle(block)) {
      ++entry;
      continue;
    }
    (void)block.context->backend->release(MemoryKind::Device, block.address, bytes);
    pool.attributes[cudaMemPoolAttrReservedMemCurrent] -= bytes;
    entry = pool.free_blocks.erase(entry);
  }
}

void trim_pools(Device& device, bool to_threshold) {
  for (const std::weak_ptr<Pool>& entry : device.pools)
    if (auto pool = entry.lock())
      trim_pool(*pool, to_threshold ? pool->attributes[cudaMemPoolAttrReleaseThreshold] : 0);
}

Status get_pool_attribute(Pool& pool, cudaMemPoolAttr attribute, void* value) {
  HEDDLE_TRY(require(attribute >= 1 && size_t(attribute) < pool.attributes.size()));
  trim_pool(pool, pool.attributes[cudaMemPoolAttrReleaseThreshold]);
  if (attribute < cudaMemPoolAttrReleaseThreshold) return store(static_cast<int*>(value), pool.attributes[attribute]);
  return store(static_cast<uint64_t*>(value), pool.attributes[attribute]);
}

Status set_pool_attribute(Pool& pool, cudaMemPoolAttr attribute, const void* value) {
  HEDDLE_TRY(require(value && attribute >= 1 && size_t(attribute) < pool.attributes.size()));
  if (attribute < cudaMemPoolAttrReleaseThreshold)
    return store(&pool.attributes[attribute], *static_cast<const int*>(value) != 0);
  uint64_t number = *static_cast<const uint64_t*>(value);
  if (attribute == cudaMemPoolAttrReleaseThreshold) return store(&pool.attributes[attribute], number);
  // A high-water mark can only be reset.
  HEDDLE_TRY(
      require(number == 0 && (attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh)));
  return store(&pool.attributes[attribute], pool.attributes[attribute - 1]);
}

Status set_pool_access(Call& call, Pool& pool, const cudaMemAccessDesc& access) {
  HEDDLE_TRY(require(access.location.type == cudaMemLocationTypeDevice));
  HEDDLE_ASSIGN(Device * device, call.device(access.location.id));
  if (device == &pool.device) return require(access.flags == cudaMemAccessFlagsProtReadWrite, cudaErrorInvalidDevice);
  if (access.flags != cudaMemAccessFlagsProtNone) {
    HEDDLE_TRY(open_context(call, *device->primary));
    HEDDLE_TRY(open_context(call, *pool.device.primary));
    HEDDLE_TRY(device->primary->backend->set_peer_access(*pool.device.primary->backend, true));
  }
  pool.access[device->ordinal] = access.flags;
  return {};
}

}  // namespace heddle::runtime
