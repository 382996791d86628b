// The state that the runtime and driver APIs share. One lock guards all of it, and is let go while a call waits.
#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "backend/backend.h"

namespace heddle::runtime {

using backend::Address;
using backend::MemoryKind;

struct Allocation;
struct Capture;
struct Context;
struct DriverState;
struct Event;
struct Function;
struct Graph;
struct GraphExec;
struct Module;
struct Node;
struct Pool;
struct Program;
struct Stream;
struct Texture;
struct UserObject;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

/// Stores a value where a program asked for it.
template <class T, class Value>
Status store(T* out, Value value) {
  if (!out) return fail(cudaErrorInvalidValue);
  *out = T(std::move(value));
  return {};
}

template <class T, class Value>
Status store(T* out, Result<Value> result) {
  return result.ok() ? store(out, std::move(*result)) : result.status();
}

/// The objects of one kind that a program holds handles to. A handle is the object's address, and is looked up rather
/// than trusted, so a stale one gives an error.
template <class T>
class Handles {
 public:
  T* add(std::shared_ptr<T> object, const Context* owner) {
    T* handle = object.get();
    entries_[handle] = {std::move(object), owner};
    return handle;
  }

  Result<std::shared_ptr<T>> find(const void* handle, cudaError_t otherwise = cudaErrorInvalidResourceHandle) const {
    auto entry = entries_.find(handle);
    if (entry == entries_.end()) return fail(otherwise);
    return entry->second.first;
  }

  Status remove(const void* handle, cudaError_t otherwise = cudaErrorInvalidResourceHandle) {
    return require(bool(entries_.extract(handle)), otherwise);
  }

  void remove_all_of(const Context& owner) {
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.second == &owner; });
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& [handle, entry] : entries_) visit(*entry.first);
  }

 private:
  std::unordered_map<const void*, std::pair<std::shared_ptr<T>, const Context*>> entries_;
};

struct Device {
  int ordinal = 0;
  std::unique_ptr<backend::Device> backend;
  int capability = 0;  ///< 86 for 8.6.
  std::shared_ptr<Context> primary;
  int primary_references = 0;
  std::shared_ptr<Pool> default_pool, current_pool;
  std::vector<std::weak_ptr<Pool>> pools;
  uint64_t graph_bytes = 0, most_graph_bytes = 0;
  std::set<Address> notice_handles;  ///< A CPU's, from `cudaDeviceRegisterAsyncNotification`.
};

struct Context {
  Context(Device& device, bool is_primary) : device(device), is_primary(is_primary) {}

  Device& device;
  const bool is_primary;
  bool is_open = false;
  bool is_used_by_runtime = false;  ///< Then it outlives the last `cuDevicePrimaryCtxRelease`.
  unsigned flags = 0;
  cudaFuncCache cache_preference = cudaFuncCachePreferNone;
  std::shared_ptr<backend::Context> backend;
  std::shared_ptr<Stream> legacy_stream;
  std::set<const Context*> peers;
  std::unordered_map<const Program*, std::shared_ptr<Module>> programs;
  std::unordered_map<const void*, std::shared_ptr<Function>> functions;  ///< By host stub.
};

/// A kernel or variable of a program's own device code.
struct Symbol {
  Program* program = nullptr;
  std::string name;
};

struct CallConfiguration {
  dim3 grid, block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

struct ThreadState {
  static ThreadState& get();

  cudaError_t last_error = cudaSuccess;
  std::vector<std::shared_ptr<Context>> contexts;  ///< The last is current.
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  bool null_stream_is_per_thread = false;
  /// Its default streams, each with the opening of a context that it belongs to.
  std::vector<std::pair<std::weak_ptr<Stream>, std::shared_ptr<Stream>>> own_streams;
  std::vector<CallConfiguration> configurations;
};

struct Runtime {
  static Runtime& get();

  std::mutex mutex;
  std::optional<Status> started;
  bool launches_block = false;  ///< `CUDA_LAUNCH_BLOCKING`.
  std::vector<std::unique_ptr<Device>> devices;
  uint64_t last_id = 0;  ///< Of a stream, a capture or an allocation.

  std::unordered_map<const void*, std::shared_ptr<Program>> programs;  ///< By image.
  std::unordered_map<const void*, Symbol> symbols;                     ///< By host address.
  std::map<Address, std::shared_ptr<Allocation>> allocations;
  std::vector<std::shared_ptr<Capture>> captures;
  std::unordered_map<const void*, Node*> nodes;

  std::shared_ptr<DriverState> driver;

  Handles<Context> contexts;
  Handles<Stream> streams;
  Handles<Event> events;
  Handles<Module> modules;
  Handles<Function> functions;
  Handles<Pool> pools;
  Handles<backend::Array> arrays;
  Handles<backend::Levels> mipmaps;
  Handles<Graph> graphs;
  Handles<GraphExec> graph_execs;
  Handles<UserObject> user_objects;
  std::map<std::pair<const Context*, uint64_t>, std::shared_ptr<Texture>> textures[2];  ///< Textures, then surfaces.
};

/// One call of an API. It holds the runtime's lock.
class Call {
 public:
  Call() : runtime(Runtime::get()), thread(ThreadState::get()), lock_(runtime.mutex) {}

  /// Finds the devices, the first time.
  Status start();
  Result<Device*> device(int ordinal);
  /// The thread's context, or device 0's primary one, which may not be open yet.
  const std::shared_ptr<Context>& current_context();
  void make_current(std::shared_ptr<Context> context);
  /// Opens the current context if need be, and repeats its fault if it has one. `context` is then valid.
  Status enter_context();
  Context& context() const { return *context_; }

  /// Runs something that may wait or take long. Whatever the call found before must be held by a `shared_ptr`.
  template <class Body>
  auto unlocked(Body body) {
    lock_.unlock();
    struct Relock {
      std::unique_lock<std::mutex>& lock;
      ~Relock() { lock.lock(); }
    } relock{lock_};
    return body();
  }

  Runtime& runtime;
  ThreadState& thread;

 private:
  std::unique_lock<std::mutex> lock_;
  Context* context_ = nullptr;
};

Status open_context(Call& call, Context& context);
Status synchronize(Call& call, Context& context);
/// Waits for the context's work, and destroys all that belongs to it. It can be opened again.
void close_context(Call& call, Context& context);
Status set_peer_access(Call& call, Context& peer, bool enabled);

}  // namespace heddle::runtime
