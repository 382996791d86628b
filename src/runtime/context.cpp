// Devices, and the opening and closing of their contexts.
#include <pthread.h>

#include "runtime/graph_exec.h"
#include "runtime/memory.h"
#include "runtime/module.h"
#include "runtime/stream.h"
#include "runtime/tool.h"
#include "support/gpu_models.h"

namespace heddle::runtime {
namespace {

bool is_forked = false;

/// A child has none of its parent's threads, and one of them may have held the lock.
void disown_runtime() {
  is_forked = true;
  new (&Runtime::get().mutex) std::mutex;
}

/// The newest for which the program has registered code so far.
int cpu_capability(const Runtime& runtime) {
  int newest = models::kOldestOnCpu;
  for (const auto& [start, program] : runtime.programs)
    newest = std::max(newest, image::cpu_capability_for(image::targets_of(start)));
  return newest;
}

}  // namespace

Status Call::start() {
  if (is_forked)
    return refuse(cudaErrorInitializationError,
                  "a forked child cannot use CUDA once its parent has; fork before the first call, or exec");
  if (runtime.started) return *runtime.started;
  int capability = cpu_capability(runtime);
  Result<backend::Devices> found = tool ? backend::find_cpu_devices(capability) : backend::find_devices(capability);
  runtime.started = found.status();
  pthread_atfork(nullptr, nullptr, disown_runtime);
  const char* blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  runtime.launches_block = blocking && *blocking == '1';
  HEDDLE_TRY(found.status());
  for (std::unique_ptr<backend::Device>& backend : *found) {
    auto device = std::make_unique<Device>(Device{int(runtime.devices.size()), std::move(backend)});
    Result<int> own = capability_of(*device->backend);
    device->capability = own.ok() ? *own : 0;
    device->primary = std::make_shared<Context>(*device, true);
    runtime.contexts.add(device->primary, nullptr);
    device->current_pool = device->default_pool = create_pool(*this, *device, 0);
    runtime.devices.push_back(std::move(device));
  }
  return {};
}

Result<Device*> Call::device(int ordinal) {
  HEDDLE_TRY(require(size_t(ordinal) < runtime.devices.size(), cudaErrorInvalidDevice));
  return runtime.devices[ordinal].get();
}

const std::shared_ptr<Context>& Call::current_context() {
  return thread.contexts.empty() ? runtime.devices[0]->primary : thread.contexts.back();
}

void Call::make_current(std::shared_ptr<Context> context) {
  if (!thread.contexts.empty()) thread.contexts.pop_back();
  if (context) thread.contexts.push_back(std::move(context));
}

Status Call::enter_context() {
  if (backend::HostCall::is_running_on_this_thread())
    return refuse(cudaErrorNotPermitted, "a stream's callback or host function may not call CUDA");
  if (thread.contexts.empty()) make_current(current_context());
  context_ = thread.contexts.back().get();
  if (context_->is_open) return context_->backend->health();
  return context_->is_primary ? open_context(*this, *context_) : fail(cudaErrorContextIsDestroyed);
}

Status open_context(Call& call, Context& context) {
  if (context.is_open) return {};
  HEDDLE_ASSIGN(context.backend, context.device.backend->open(context.is_primary, context.flags));
  HEDDLE_ASSIGN(context.legacy_stream, create_stream(call, context, backend::QueueKind::Legacy, 0));
  context.is_open = true;
  return {};
}

Status synchronize(Call& call, Context& context) {
  std::shared_ptr<backend::Context> backend = context.backend;
  return call.unlocked([&] { return backend->synchronize(); });
}

void close_context(Call& call, Context& context) {
  if (!context.is_open) return;
  (void)synchronize(call, context);  // A fault ends here.
  Runtime& runtime = call.runtime;
  abandon_captures(call, context);
  runtime.graph_execs.remove_all_of(context);
  runtime.graphs.remove_all_of(context);
  for (auto& textures : runtime.textures)
    std::erase_if(textures, [&](const auto& entry) { return entry.first.first == &context; });
  runtime.arrays.remove_all_of(context);
  runtime.mipmaps.remove_all_of(context);
  runtime.functions.remove_all_of(context);
  runtime.modules.remove_all_of(context);
  runtime.events.remove_all_of(context);
  runtime.streams.remove_all_of(context);
  forget_memory(call, context);
  for (const auto& device : runtime.devices) device->primary->peers.erase(&context);
  context.peers.clear();
  context.functions.clear();
  context.programs.clear();
  context.legacy_stream.reset();
  context.backend->close();
  context.is_open = false;
  context.flags = 0;
  if (&context == runtime.devices[0]->primary.get()) place_managed_variables(call);
}

Status set_peer_access(Call& call, Context& peer, bool enabled) {
  Context& context = call.context();
  HEDDLE_TRY(
      require(&peer.device != &context.device, enabled ? cudaErrorPeerAccessUnsupported : cudaErrorInvalidDevice));
  if (context.peers.contains(&peer) == enabled)
    return fail(enabled ? cudaErrorPeerAccessAlreadyEnabled : cudaErrorPeerAccessNotEnabled);
  HEDDLE_TRY(open_context(call, peer));
  HEDDLE_TRY(context.backend->set_peer_access(*peer.backend, enabled));
  if (!context.peers.erase(&peer)) context.peers.insert(&peer);
  return {};
}

}  // namespace heddle::runtime
