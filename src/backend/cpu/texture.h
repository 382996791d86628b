// Textures and surfaces on the CPU.
#pragma once

#include "abi/kernel_abi.h"
#include "backend/backend.h"

namespace heddle::cpu {

/// Gives a handle that kernels can use for as long as the pointer lives.
Result<std::shared_ptr<uint64_t>> publish_texture(const backend::TextureSpec& spec);

/// The generic address of the table that abi/texture_descriptor.h describes.
uint64_t texture_descriptor_table();

/// The services of abi/texture_call.h. A failure's code is a `Fault`.
Status serve_image(abi::Service service, abi::ServiceCall& call);

}  // namespace heddle::cpu
