// The calls on the memory and the user objects that graphs hold.
#include <algorithm>

#include "runtime/calls/calls.h"
#include "runtime/graph.h"
#include "runtime/memory.h"

namespace heddle::runtime::calls {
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

// A graph has its memory from the making of a node to the end of the graph, so what is used is what is reserved.
Status DeviceGetGraphMemAttribute(Call& call, int device, cudaGraphMemAttributeType attr, void* value) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  HEDDLE_TRY(require(unsigned(attr) <= cudaGraphMemAttrReservedMemHigh));
  return store(static_cast<uint64_t*>(value),
               is_high_water_mark(attr) ? chosen->most_graph_bytes : chosen->graph_bytes);
}

Status DeviceSetGraphMemAttribute(Call& call, int device, cudaGraphMemAttributeType attr, void* value) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  HEDDLE_TRY(require(is_high_water_mark(attr) && value && *static_cast<uint64_t*>(value) == 0));
  return store(&chosen->most_graph_bytes, chosen->graph_bytes);
}

// The default pool has what destroyed graphs left.
Status DeviceGraphMemTrim(Call& call, int device) {
  HEDDLE_ASSIGN(Device * chosen, call.device(device));
  trim_pools(*chosen, true);
  return {};
}

Status UserObjectCreate(Call& call, cudaUserObject_t* object, void* ptr, cudaHostFn_t destroy, unsigned initialRefcount,
                        unsigned flags) {
  HEDDLE_TRY(require(object && destroy && initialRefcount > 0 && flags == cudaUserObjectNoDestructorSync));
  return store(object,
               call.runtime.user_objects.add(std::make_shared<UserObject>(ptr, destroy, initialRefcount), nullptr));
}

Status UserObjectRetain(Call& call, cudaUserObject_t object, unsigned count) {
  HEDDLE_ASSIGN(auto found, find_user_object(call, object, count));
  return store(&found->references, found->references + count);
}

Status UserObjectRelease(Call& call, cudaUserObject_t object, unsigned count) {
  HEDDLE_ASSIGN(auto found, find_user_object(call, object, count));
  return release(call, *found, count);
}

Status GraphRetainUserObject(Call& call, cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags) {
  HEDDLE_ASSIGN(auto holder, find_graph(call, graph));
  HEDDLE_ASSIGN(auto found, find_user_object(call, object, count));
  HEDDLE_TRY(require(flags <= cudaGraphUserObjectMove));
  if (flags == cudaGraphUserObjectMove) HEDDLE_TRY(release(call, *found, count));
  holder->user_objects[found] += count;
  return {};
}

Status GraphReleaseUserObject(Call& call, cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  HEDDLE_ASSIGN(auto holder, find_graph(call, graph));
  auto held = std::ranges::find_if(
      holder->user_objects, [&](const auto& entry) { return address_of(entry.first.get()) == address_of(object); });
  HEDDLE_TRY(require(held != holder->user_objects.end() && count > 0 && count <= held->second));
  held->second -= count;
  if (held->second == 0) holder->user_objects.erase(held);
  return {};
}

}  // namespace heddle::runtime::calls
