// The shape of a launch's clusters, which its kernel or its attributes may give.
#pragma once

#include "runtime/module.h"

namespace heddle::runtime {

/// Fills in what the kernel's own directives say.
void describe_clusters(const ptx::Function& kernel, cudaFuncAttributes& attributes);
Status set_cluster_attribute(Function& function, cudaFuncAttribute attribute, int value);

/// Checks the shape against the kernel, the grid and the device, and puts it in `launch`.
Status settle_cluster(const Function& function, const LaunchOptions& options, backend::Launch& launch);

Result<int> resident_clusters(Function& function, const cudaLaunchConfig_t& config);
Result<int> largest_cluster(Function& function, const cudaLaunchConfig_t& config);

/// Refuses a feature of compute capability 9.0 on an older device, and says how the CPU comes by it.
Status require_hopper(const Device& device, cudaError_t code, const std::string& feature);

}  // namespace heddle::runtime
