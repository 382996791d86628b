// Arrays, and the textures and surfaces that kernels read them through.
#pragma once

#include "runtime/module.h"

namespace heddle::runtime {

struct Texture {
  backend::TextureSpec spec;
  std::shared_ptr<uint64_t> handle;
};

/// `mipmap_levels` is 0 for a plain array. Each level can be found in `Runtime::arrays`.
Result<backend::Levels> create_array(Call& call, const backend::ArrayShape& shape, unsigned mipmap_levels);
Status free_array(Call& call, const backend::Levels& levels);

Result<cudaChannelFormatDesc> format_of_resource(Call& call, const cudaResourceDesc& resource);
/// With no `sampling`, a surface.
Result<uint64_t> create_texture(Call& call, const cudaResourceDesc& resource, const cudaTextureDesc* sampling,
                                const cudaResourceViewDesc* view = nullptr);
Result<std::shared_ptr<Texture>> find_texture(Call& call, uint64_t handle, bool is_surface);
Status destroy_texture(Call& call, uint64_t handle, bool is_surface);

/// Binds a CUDA 11 texture reference, whose `settings` the program may go on to change, or with none a surface
/// reference. Given an `offset`, linear memory need not be aligned: the texture starts that many bytes before it.
Status bind_reference(Call& call, const void* reference, cudaResourceDesc resource, const cudaTextureDesc* settings,
                      size_t* offset);
/// The same for a module's variable `index`, with settings that do not change.
Status bind_reference(Call& call, Module& module, size_t index, const cudaResourceDesc& resource,
                      const cudaTextureDesc* settings);
Status unbind_reference(Call& call, const void* reference);
/// Applies those changes, as each launch does.
Status refresh_references(Call& call, Module& module);

}  // namespace heddle::runtime
