// The runtime API: the memory and the user objects that graphs hold.
#include <algorithm>

#include "runtime/api/api_call.h"
#include "runtime/graph.h"
#include "runtime/memory.h"

namespace heddle::runtime {
namespace {

bool is_high_water_mark(cudaGraphMemAttributeType attribute) {
  return attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
}

/// One that the program still has a reference to.
Result<std::shared_ptr<UserObject>> find_user_object(Call& call, cudaUserObject_t handle, unsigned count) {
  HEDDLE_TRY(require(count > 0 && count <= INT_MAX));
  return call.runtime.user_objects.find(handle, cudaErrorInvalidValue);
}

Status release(Call& call, UserObject& object, unsigned count) {
  HEDDLE_TRY(require(count <= object.references));
  return (object.references -= count) ? Status() : call.runtime.user_objects.remove(&object);
}

}  // namespace

extern "C" {

// A graph has its memory from the making of a node to the end of the graph, so what is used is what is reserved.
cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attr, void* value) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    HEDDLE_TRY(require(unsigned(attr) <= cudaGraphMemAttrReservedMemHigh));
    return store(static_cast<uint64_t*>(value),
                 is_high_water_mark(attr) ? chosen->most_graph_bytes : chosen->graph_bytes);
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attr, void* value) {
  return device_call([&](Call& call) {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    HEDDLE_TRY(require(is_high_water_mark(attr) && value && *static_cast<uint64_t*>(value) == 0));
    return store(&chosen->most_graph_bytes, chosen->graph_bytes);
  });
}

// The default pool has what destroyed graphs left.
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return device_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(Device * chosen, call.device(device));
    trim_pools(*chosen, true);
    return {};
  });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* ptr, cudaHostFn_t destroy, unsigned initialRefcount,
                                 unsigned flags) {
  return api_call([&](Call& call) {
    HEDDLE_TRY(require(object && destroy && initialRefcount > 0 && flags == cudaUserObjectNoDestructorSync));
    return store(object,
                 call.runtime.user_objects.add(std::make_shared<UserObject>(ptr, destroy, initialRefcount), nullptr));
  });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_user_object(call, object, count));
    return store(&found->references, found->references + count);
  });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return api_call([&](Call& call) {
    HEDDLE_ASSIGN(auto found, find_user_object(call, object, count));
    return release(call, *found, count);
  });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto holder, find_graph(call, graph));
    HEDDLE_ASSIGN(auto found, find_user_object(call, object, count));
    HEDDLE_TRY(require(flags <= cudaGraphUserObjectMove));
    if (flags == cudaGraphUserObjectMove) HEDDLE_TRY(release(call, *found, count));
    holder->user_objects[found] += count;
    return {};
  });
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return api_call([&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto holder, find_graph(call, graph));
    auto held = std::ranges::find_if(
        holder->user_objects, [&](const auto& entry) { return address_of(entry.first.get()) == address_of(object); });
    HEDDLE_TRY(require(held != holder->user_objects.end() && count > 0 && count <= held->second));
    held->second -= count;
    if (held->second == 0) holder->user_objects.erase(held);
    return {};
  });
}

}  // extern "C"
}  // namespace heddle::runtime
