// What texture objects and references share in the driver API.
#pragma once

#include "runtime/driver_api/driver_call.h"

namespace heddle::runtime {

struct Resource {
  cudaResourceDesc description{};
  cudaChannelFormatDesc format{};
};

Result<Resource> runtime_resource(Call& call, const CUDA_RESOURCE_DESC& resource);

}  // namespace heddle::runtime
