// The checks that stand between a program's launch and a back end.
#include <cuda.h>

#include <cstring>

#include "runtime/clusters.h"
#include "runtime/graph_edges.h"
#include "runtime/module.h"
#include "runtime/texture.h"
#include "support/gpu_models.h"

namespace heddle::runtime {
namespace {

using backend::Dimensions;
using std::to_string;

Status check_shape(Function& function, const backend::Launch& launch) {
  auto wrong = [&](const std::string& reason) { return refuse_launch(function, cudaErrorInvalidValue, reason); };
  const Dimensions &grid = launch.grid, &block = launch.block;
  if (!backend::is_valid_grid(grid))
    return wrong("its grid is " + shape_text(grid) + "; the sizes must be from 1 to (2147483647, 65535, 65535)");
  if (!backend::is_valid_block(block))
    return wrong("its block is " + shape_text(block) +
                 "; the sizes must be from 1 to (1024, 1024, 64), with at most 1024 threads in all");
  int threads = int(block[0] * block[1] * block[2]);
  const cudaFuncAttributes& attributes = function.attributes;
  if (threads > attributes.maxThreadsPerBlock && !function.kernel->takes_any_block()) {
    return refuse_launch(function,
                         function.declaration.max_threads[0] ? cudaErrorInvalidValue : cudaErrorLaunchOutOfResources,
                         "its block has " + to_string(threads) + " threads, and its launch bounds or registers allow " +
                             to_string(attributes.maxThreadsPerBlock));
  }
  if (const Dimensions& required = function.declaration.required_threads;
      required[0] && block != Dimensions{required[0], std::max(required[1], 1U), std::max(required[2], 1U)})
    return wrong("its block is " + shape_text(block) + ", and it requires " + shape_text(required));
  if (launch.dynamic_shared_bytes > size_t(attributes.maxDynamicSharedSizeBytes)) {
    return wrong("it asks for " + to_string(launch.dynamic_shared_bytes) +
                 " bytes of dynamic shared memory, and its limit is " +
                 to_string(attributes.maxDynamicSharedSizeBytes) +
                 "; cudaFuncAttributeMaxDynamicSharedMemorySize can raise that");
  }
  if (!launch.cooperative) return {};
  HEDDLE_ASSIGN(int per_sm, resident_blocks(function, threads, launch.dynamic_shared_bytes));
  HEDDLE_ASSIGN(int sms, function.context.device.backend->attribute(cudaDevAttrMultiProcessorCount));
  uint64_t blocks = uint64_t{grid[0]} * grid[1] * grid[2];
  if (blocks <= uint64_t(per_sm) * sms) return {};
  return refuse_launch(function, cudaErrorCooperativeLaunchTooLarge,
                       "a cooperative launch needs its " + to_string(blocks) +
                           " blocks resident at once, and the device holds " + to_string(per_sm * sms));
}

/// Arguments come one pointer each, or in `extra` as a buffer that is already laid out.
Status copy_arguments(const ptx::Function& kernel, void** arguments, void** extra, std::vector<std::byte>& buffer) {
  HEDDLE_TRY(require(kernel.parameter_bytes <= backend::kMaxParameterBytes && !(arguments && extra)));
  buffer.resize(kernel.parameter_bytes);
  if (buffer.empty()) return {};
  if (arguments) {
    for (const ptx::Variable& parameter : kernel.parameters) {
      HEDDLE_TRY(require(*arguments));
      std::memcpy(buffer.data() + parameter.offset, *arguments++, parameter.size);
    }
    return {};
  }
  const void* packed = nullptr;
  const size_t* size = nullptr;
  for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = extra[1];
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = static_cast<const size_t*>(extra[1]);
  }
  HEDDLE_TRY(require(packed && size));
  std::memcpy(buffer.data(), packed, std::min(*size, buffer.size()));
  return {};
}

}  // namespace

std::string shape_text(const Dimensions& shape) {
  return "(" + to_string(shape[0]) + ", " + to_string(shape[1]) + ", " + to_string(shape[2]) + ")";
}

Status refuse_launch(const Function& function, cudaError_t code, const std::string& reason) {
  return refuse(code, "kernel " + quoted_name(function.declaration.name) + " was not launched: " + reason);
}

Status set_function_attribute(Function& function, cudaFuncAttribute attribute, int value) {
  int* setting = nullptr;
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    HEDDLE_ASSIGN(int limit, function.context.device.backend->attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
    HEDDLE_TRY(require(value >= 0 && value <= limit - int(function.attributes.sharedSizeBytes)));
    setting = &function.attributes.maxDynamicSharedSizeBytes;
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    HEDDLE_TRY(require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared));
    setting = &function.attributes.preferredShmemCarveout;
  } else {
    return set_cluster_attribute(function, attribute, value);
  }
  HEDDLE_TRY(function.kernel->set_attribute(attribute, value));
  return store(setting, value);
}

Result<int> resident_blocks(Function& function, int threads, size_t shared_bytes) {
  HEDDLE_TRY(require(threads > 0));
  if (shared_bytes > size_t(function.attributes.maxDynamicSharedSizeBytes)) return 0;
  return function.kernel->resident_blocks(threads, shared_bytes);
}

Result<size_t> available_shared_bytes(Function& function, int blocks, int threads) {
  HEDDLE_ASSIGN(int most, resident_blocks(function, threads, 0));
  HEDDLE_TRY(require(blocks > 0 && blocks <= most));
  size_t fitting = 0;
  for (size_t too_many = function.attributes.maxDynamicSharedSizeBytes + size_t{1}; fitting + 1 < too_many;) {
    size_t middle = (fitting + too_many) / 2;
    HEDDLE_ASSIGN(int resident, resident_blocks(function, threads, middle));
    (resident >= blocks ? fitting : too_many) = middle;
  }
  return fitting;
}

Result<LaunchOptions> read_launch_attributes(std::span<const cudaLaunchAttribute> attributes) {
  LaunchOptions options;
  for (const auto& [id, padding, value] : attributes) {
    switch (id) {
      case cudaLaunchAttributeCooperative: options.cooperative = value.cooperative; break;
      case cudaLaunchAttributeClusterDimension:
        options.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
        break;
      case cudaLaunchAttributeClusterSchedulingPolicyPreference:
        HEDDLE_TRY(
            require(unsigned(value.clusterSchedulingPolicyPreference) <= cudaClusterSchedulingPolicyLoadBalancing));
        options.cluster_policy = value.clusterSchedulingPolicyPreference;
        break;
      case cudaLaunchAttributeProgrammaticStreamSerialization:
        options.may_start_early = value.programmaticStreamSerializationAllowed;
        break;
      case cudaLaunchAttributeProgrammaticEvent:
        options.events.emplace_back(value.programmaticEvent.event, kProgrammaticEdge);
        break;
      case cudaLaunchAttributeLaunchCompletionEvent:
        options.events.emplace_back(value.launchCompletionEvent.event, kLaunchCompletionEdge);
        break;
      case cudaLaunchAttributeDeviceUpdatableKernelNode:
        return refuse(cudaErrorNotSupported, "a graph's node that kernels can update is not supported");
      default: break;
    }
  }
  return options;
}

Result<backend::Launch> make_launch(Call& call, const cudaKernelNodeParams& request, const LaunchOptions& options,
                                    const Stream* stream) {
  HEDDLE_ASSIGN(FunctionRef function, find_function(call, request.func));
  if (stream && &stream->context != &function->context)
    return refuse_launch(*function, cudaErrorInvalidResourceHandle,
                         "its stream belongs to another device; call cudaSetDevice first");
  const dim3 &grid = request.gridDim, &block = request.blockDim;
  backend::Launch launch{function->kernel,
                         {grid.x, grid.y, grid.z},
                         {block.x, block.y, block.z},
                         request.sharedMemBytes,
                         options.cooperative,
                         {},
                         request.func};
  launch.may_start_early = options.may_start_early && function->context.device.capability >= models::kFirstWithClusters;
  HEDDLE_TRY(check_shape(*function, launch));
  HEDDLE_TRY(settle_cluster(*function, options, launch));
  HEDDLE_TRY(copy_arguments(function->declaration, request.kernelParams, request.extra, launch.parameters));
  if (auto module = function->module.lock(); module && !module->references.empty())
    HEDDLE_TRY(refresh_references(call, *module));
  if (function->prepared_block != launch.block) {
    HEDDLE_TRY(require_body(*function));
    HEDDLE_TRY(call.unlocked([&] { return launch.kernel->prepare(launch.block); }));
    function->prepared_block = launch.block;
  }
  return launch;
}

Status launch(Call& call, const void* function, const CallConfiguration& configuration, void** arguments, void** extra,
              const LaunchOptions& options) {
  HEDDLE_ASSIGN(StreamRef stream, use_stream(call, configuration.stream));
  auto shared_bytes = unsigned(std::min<size_t>(configuration.shared_bytes, UINT_MAX));
  cudaKernelNodeParams request{
      const_cast<void*>(function), configuration.grid, configuration.block, shared_bytes, arguments, extra};
  HEDDLE_ASSIGN(backend::Launch command, make_launch(call, request, options, stream.get()));
  std::vector<EventRef> events;
  for (const auto& [handle, edge] : options.events) {
    HEDDLE_ASSIGN(events.emplace_back(), call.runtime.events.find(handle));
    if (!(events.back()->flags & cudaEventDisableTiming))
      return refuse(cudaErrorNotSupported, "an event in a launch's attributes must have cudaEventDisableTiming");
  }
  HEDDLE_TRY(enqueue(call, *stream, std::move(command)));
  for (size_t index = 0; index < events.size(); ++index) {
    HEDDLE_TRY(record_event(call, events[index], *stream, false));
    if (stream->capture) events[index]->frontier_data[stream->frontier.front()] = options.events[index].second;
  }
  if (!call.runtime.launches_block || stream->capture) return {};
  return call.unlocked([&] { return stream->queue->synchronize(); });
}

}  // namespace heddle::runtime
