// What is refused, and with which code, is as on an H100.
#include "runtime/clusters.h"

#include "support/gpu_models.h"

namespace heddle::runtime {
namespace {

using backend::Dimensions;
using backend::volume;
using std::to_string;

Dimensions required_shape(const cudaFuncAttributes& attributes) {
  return {uint32_t(attributes.requiredClusterWidth), uint32_t(attributes.requiredClusterHeight),
          uint32_t(attributes.requiredClusterDepth)};
}

int most_blocks(const Function& function) {
  int most =
      function.attributes.nonPortableClusterSizeAllowed ? models::kMostClusterBlocks : models::kPortableClusterBlocks;
  uint32_t bound = function.declaration.max_cluster_blocks;
  return bound ? int(std::min(bound, uint32_t(most))) : most;
}

Result<LaunchOptions> options_of(const Function& function, const cudaLaunchConfig_t& config) {
  HEDDLE_TRY(require_hopper(function.context.device, cudaErrorNotSupported, "thread block clusters"));
  HEDDLE_TRY(require(config.attrs || config.numAttrs == 0));
  return read_launch_attributes({config.attrs, config.numAttrs});
}

Result<backend::Launch> outline_of(const cudaLaunchConfig_t& config) {
  const dim3 &grid = config.gridDim, &block = config.blockDim;
  backend::Launch launch{nullptr,
                         {grid.x, grid.y, grid.z},
                         {block.x, block.y, block.z},
                         uint32_t(std::min<size_t>(config.dynamicSmemBytes, UINT32_MAX))};
  HEDDLE_TRY(require(backend::is_valid_block(launch.block)));
  return launch;
}

}  // namespace

void describe_clusters(const ptx::Function& kernel, cudaFuncAttributes& attributes) {
  attributes.clusterDimMustBeSet = kernel.needs_cluster;
  attributes.requiredClusterWidth = int(kernel.required_cluster[0]);
  attributes.requiredClusterHeight = int(kernel.required_cluster[1]);
  attributes.requiredClusterDepth = int(kernel.required_cluster[2]);
}

Status set_cluster_attribute(Function& function, cudaFuncAttribute attribute, int value) {
  cudaFuncAttributes& all = function.attributes;
  int* setting = nullptr;
  switch (attribute) {
    case cudaFuncAttributeRequiredClusterWidth: setting = &all.requiredClusterWidth; break;
    case cudaFuncAttributeRequiredClusterHeight: setting = &all.requiredClusterHeight; break;
    case cudaFuncAttributeRequiredClusterDepth: setting = &all.requiredClusterDepth; break;
    case cudaFuncAttributeNonPortableClusterSizeAllowed: setting = &all.nonPortableClusterSizeAllowed; break;
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
      HEDDLE_TRY(require(unsigned(value) <= cudaClusterSchedulingPolicyLoadBalancing));
      setting = &all.clusterSchedulingPolicyPreference;
      break;
    default: return fail(cudaErrorInvalidValue);
  }
  if (attribute <= cudaFuncAttributeRequiredClusterDepth && function.declaration.required_cluster[0])
    return refuse(cudaErrorNotPermitted, "kernel " + quoted_name(function.declaration.name) +
                                             " has __cluster_dims__, so its cluster's shape cannot be set");
  // These only allow or demand something of a launch, so on an older device it is the launch that fails.
  if (function.context.device.capability >= models::kFirstWithClusters)
    HEDDLE_TRY(function.kernel->set_attribute(attribute, value));
  return store(setting, value);
}

Status settle_cluster(const Function& function, const LaunchOptions& options, backend::Launch& launch) {
  auto wrong = [&](const std::string& reason) { return refuse_launch(function, cudaErrorInvalidClusterSize, reason); };
  constexpr Dimensions kNone{};
  Dimensions required = required_shape(function.attributes),
             shape = options.cluster == kNone ? required : options.cluster;
  if (shape == kNone) {
    if (!function.attributes.clusterDimMustBeSet) return {};
    return wrong("it must run in clusters; give their shape with cudaLaunchAttributeClusterDimension");
  }
  if (function.context.device.capability < models::kFirstWithClusters && shape == Dimensions{1, 1, 1}) return {};
  HEDDLE_TRY(require_hopper(function.context.device, cudaErrorInvalidClusterSize, "thread block clusters"));
  std::string its_cluster = "its cluster is " + shape_text(shape);
  if (required != kNone && shape != required) return wrong(its_cluster + ", and it requires " + shape_text(required));
  if (!backend::divides(shape, launch.grid))
    return wrong(its_cluster + ", which does not divide its grid, " + shape_text(launch.grid));
  if (int most = most_blocks(function); volume(shape) > uint64_t(most)) {
    bool may_ask = most == models::kPortableClusterBlocks && !function.declaration.max_cluster_blocks;
    return wrong(its_cluster + ", and its limit is " + to_string(most) + " blocks" +
                 (may_ask ? "; cudaFuncAttributeNonPortableClusterSizeAllowed raises that to 16" : ""));
  }
  launch.cluster = shape;
  launch.is_cluster_explicit = true;
  launch.cluster_policy = options.cluster_policy;
  return {};
}

Result<int> resident_clusters(Function& function, const cudaLaunchConfig_t& config) {
  HEDDLE_ASSIGN(LaunchOptions options, options_of(function, config));
  HEDDLE_ASSIGN(backend::Launch launch, outline_of(config));
  HEDDLE_TRY(settle_cluster(function, options, launch));
  HEDDLE_TRY(require(launch.is_cluster_explicit, cudaErrorInvalidClusterSize));
  if (config.dynamicSmemBytes > size_t(function.attributes.maxDynamicSharedSizeBytes)) return 0;
  return function.kernel->resident_clusters(launch);
}

Result<int> largest_cluster(Function& function, const cudaLaunchConfig_t& config) {
  HEDDLE_TRY(options_of(function, config).status());
  HEDDLE_ASSIGN(backend::Launch launch, outline_of(config));
  if (config.dynamicSmemBytes > size_t(function.attributes.maxDynamicSharedSizeBytes)) return 0;
  HEDDLE_ASSIGN(int fitting, function.kernel->largest_cluster(launch));
  auto required = int(volume(required_shape(function.attributes)));
  return std::min(fitting, required ? required : most_blocks(function));
}

Status require_hopper(const Device& device, cudaError_t code, const std::string& feature) {
  if (device.capability >= models::kFirstWithClusters) return {};
  return refuse(code, feature + " need compute capability 9.0, and this device has " +
                          to_string(device.capability / 10) + "." + to_string(device.capability % 10) +
                          (device.backend->is_cpu() ? "; build with -arch=sm_90, or set HEDDLE_CPU_ARCH=sm_90" : ""));
}

}  // namespace heddle::runtime
