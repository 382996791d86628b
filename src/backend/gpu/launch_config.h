// A launch as `cuLaunchKernelEx` takes it.
#pragma once

#include <cuda.h>

#include "backend/commands.h"

namespace heddle::gpu {

class LaunchConfig : public CUlaunchConfig {
 public:
  LaunchConfig(const backend::Launch& launch, CUstream stream)
      : CUlaunchConfig{launch.grid[0],
                       launch.grid[1],
                       launch.grid[2],
                       launch.block[0],
                       launch.block[1],
                       launch.block[2],
                       launch.dynamic_shared_bytes,
                       stream,
                       list_,
                       0} {
    if (launch.cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    if (launch.may_start_early)
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
    if (launch.is_cluster_explicit)
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {launch.cluster[0], launch.cluster[1], launch.cluster[2]};
    if (launch.cluster_policy != cudaClusterSchedulingPolicyDefault)
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE).clusterSchedulingPolicyPreference =
          CUclusterSchedulingPolicy(launch.cluster_policy);
  }
  LaunchConfig(const LaunchConfig&) = delete;

 private:
  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    list_[numAttrs] = {id};
    return list_[numAttrs++].value;
  }

  CUlaunchAttribute list_[4];
};

}  // namespace heddle::gpu
