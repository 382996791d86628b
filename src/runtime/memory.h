// Every allocation that the runtime knows, and the pools of stream-ordered ones.
#pragma once

#include "runtime/stream.h"

namespace heddle::runtime {

struct GraphMemory;

/// What the program has said about a part of managed memory.
struct Advice {
  bool read_mostly = false;
  int preferred_location = cudaInvalidDeviceId;
  int last_prefetch_location = cudaInvalidDeviceId;
  std::set<int> accessed_by;
};

struct Allocation {
  /// A `Variable` is any memory that the program cannot free: one of a module, or a range that it mapped itself.
  enum class Origin { Program, Pool, Graph, Variable, Alias, Imported };

  bool is_of_imported_pool() const { return origin == Origin::Imported && pool; }

  Address address = 0;
  size_t bytes = 0;
  MemoryKind kind = MemoryKind::Device;
  Origin origin = Origin::Program;
  Context* context = nullptr;
  unsigned flags = 0;
  /// The same memory from the other side. It differs from `address` only for registered memory and its `Alias`.
  Address twin = 0;
  std::shared_ptr<Pool> pool;
  size_t pool_block_bytes = 0;
  /// A graph's allocation outlives the graph if a launch left it allocated.
  std::shared_ptr<GraphMemory> graph_hold;
  std::map<Address, Advice> advice;     ///< Each entry holds up to the next.
  int openings = 0;                     ///< Of memory from another process.
  bool copies_are_synchronous = false;  ///< `CU_POINTER_ATTRIBUTE_SYNC_MEMOPS`.
};

Allocation& add_allocation(Call& call, Allocation allocation);
/// The allocation that holds an address, or null.
Allocation* find_allocation(Call& call, Address address);

Result<Address> allocate(Call& call, MemoryKind kind, size_t bytes, unsigned flags = 0);
Result<cudaPitchedPtr> allocate_pitched(Call& call, cudaExtent extent);
Status free_device_memory(Call& call, Address address);
Status free_pinned_memory(Call& call, Address address);
Status close_imported_memory(Call& call, Address address);
Status register_memory(Call& call, Address address, size_t bytes, unsigned flags);
Status unregister_memory(Call& call, Address address);
Result<backend::MemoryInfo> memory_info(Call& call);
cudaPointerAttributes pointer_attributes(Call& call, Address address);
/// Drops the records of a context that is closing.
void forget_memory(Call& call, const Context& context);

Status advise(Call& call, Address address, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location);
Status prefetch(Call& call, Address address, size_t bytes, cudaMemLocation location, Stream& stream);
Status range_attribute(Call& call, Address address, size_t bytes, cudaMemRangeAttribute attribute, std::span<int> out);

struct Pool {
  /// Free once `released` is complete, and at once for later work in the same stream.
  struct Block {
    Address address;
    Context* context;
    uint64_t stream_id;
    std::shared_ptr<backend::Marker> released;
  };

  /// Takes over a block from outside the pool.
  void adopt(size_t bytes, Block block);

  Device& device;
  size_t max_bytes = 0;
  std::multimap<size_t, Block> free_blocks;
  std::map<int, cudaMemAccessFlags> access;  ///< Of other devices.
  bool is_destroyed = false;
  enum class Sharing { None, Exportable, Imported } sharing = Sharing::None;
  /// By `cudaMemPoolAttr`.
  std::array<uint64_t, cudaMemPoolAttrUsedMemHigh + 1> attributes{0, 1, 1, 1};
};

std::shared_ptr<Pool> create_pool(Call& call, Device& device, size_t max_bytes);
Status destroy_pool(Call& call, Pool& pool);
Result<Address> allocate_in_stream(Call& call, const std::shared_ptr<Pool>& pool, size_t bytes, Stream& stream);
Status free_in_stream(Call& call, Address address, Stream& stream);
/// With no `stream`, the memory is known to be out of use.
Status return_to_pool(const Allocation& allocation, Stream* stream);
/// Gives the device back blocks that are out of use, until the pool holds no more than `bytes_to_keep`.
void trim_pool(Pool& pool, size_t bytes_to_keep);
/// Trims to each pool's release threshold, or as far as it can.
void trim_pools(Device& device, bool to_threshold);
Status get_pool_attribute(Pool& pool, cudaMemPoolAttr attribute, void* value);
Status set_pool_attribute(Pool& pool, cudaMemPoolAttr attribute, const void* value);
Status set_pool_access(Call& call, Pool& pool, const cudaMemAccessDesc& access);

}  // namespace heddle::runtime
