#include "runtime/texture.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "backend/texel_formats.h"
#include "runtime/memory.h"

namespace heddle::runtime {
namespace {

using backend::TextureSpec;

Status check_format(const cudaChannelFormatDesc& format) {
  if (format.f >= cudaChannelFormatKindUnsignedBlockCompressed1 &&
      format.f <= cudaChannelFormatKindUnsignedNormalized1010102)
    return refuse(cudaErrorNotSupported, "compressed and packed formats of texels are not supported");
  if (backend::is_normalized_kind(format.f)) {
    cudaChannelFormatDesc only = backend::normalized_format(format.f);
    return require(format.x == only.x && format.y == only.y && format.z == only.z && format.w == only.w,
                   cudaErrorInvalidChannelDescriptor);
  }
  int bits = format.x;
  bool has_channels = (format.y == 0 || format.y == bits) && format.z == format.w &&
                      (format.z == 0 || (format.z == bits && format.y == bits));
  bool has_type = format.f == cudaChannelFormatKindFloat
                      ? bits == 16 || bits == 32
                      : unsigned(format.f) < cudaChannelFormatKindFloat && (bits == 8 || bits == 16 || bits == 32);
  return require(has_channels && has_type, cudaErrorInvalidChannelDescriptor);
}

Status check_limit(Call& call, size_t size, cudaDeviceAttr attribute) {
  HEDDLE_ASSIGN(int limit, call.context().device.backend->attribute(attribute));
  return require(size <= size_t(limit));
}

Status check_extent(Call& call, const backend::ArrayShape& shape) {
  const auto& [width, height, depth] = shape.extent;
  bool layered = shape.flags & cudaArrayLayered;
  HEDDLE_TRY(require(width > 0 && shape.flags < 2 * cudaArrayTextureGather &&
                     (layered ? depth > 0 : height > 0 || depth == 0)));
  if (shape.flags & cudaArrayCubemap) HEDDLE_TRY(require(width == height && (layered ? depth % 6 == 0 : depth == 6)));
  if (shape.flags & cudaArrayTextureGather) HEDDLE_TRY(require(height > 0 && depth == 0));
  if (shape.is_stacked()) {
    HEDDLE_TRY(check_limit(call, std::max(width, height), cudaDevAttrMaxTexture2DLayeredWidth));
    return check_limit(call, depth, cudaDevAttrMaxTexture2DLayeredLayers);
  }
  if (depth) return check_limit(call, std::max({width, height, depth}), cudaDevAttrMaxTexture3DWidth);
  HEDDLE_TRY(check_limit(call, width, height ? cudaDevAttrMaxTexture2DWidth : cudaDevAttrMaxTexture1DWidth));
  return check_limit(call, height, cudaDevAttrMaxTexture2DHeight);
}

Status check_linear_memory(Call& call, const void* start, size_t bytes) {
  const Allocation* allocation = find_allocation(call, address_of(start));
  if (!allocation) return refuse(cudaErrorInvalidValue, "a texture was given a pointer that is not in device memory");
  HEDDLE_ASSIGN(int alignment, call.context().device.backend->attribute(cudaDevAttrTextureAlignment));
  if (address_of(start) % alignment)
    return refuse(cudaErrorInvalidValue,
                  "a texture's memory must be aligned to " + std::to_string(alignment) + " bytes");
  return require(bytes > 0);
}

/// Finds the resource's arrays, and gives the format of its texels.
Result<cudaChannelFormatDesc> resolve_resource(Call& call, TextureSpec& spec) {
  const auto& resource = spec.resource.res;
  switch (spec.resource.resType) {
    case cudaResourceTypeArray: {
      HEDDLE_ASSIGN(auto array, call.runtime.arrays.find(resource.array.array));
      spec.levels = {array};
      return array->shape.format;
    }
    case cudaResourceTypeMipmappedArray: {
      HEDDLE_ASSIGN(auto levels, call.runtime.mipmaps.find(resource.mipmap.mipmap));
      spec.levels = *levels;
      return levels->front()->shape.format;
    }
    case cudaResourceTypeLinear: {
      const auto& memory = resource.linear;
      HEDDLE_TRY(check_format(memory.desc));
      HEDDLE_TRY(require(!backend::is_normalized_kind(memory.desc.f)));
      HEDDLE_TRY(check_linear_memory(call, memory.devPtr, memory.sizeInBytes));
      HEDDLE_TRY(check_limit(call, memory.sizeInBytes / backend::texel_bytes(memory.desc),
                             cudaDevAttrMaxTexture1DLinearWidth));
      return memory.desc;
    }
    case cudaResourceTypePitch2D: {
      const auto& memory = resource.pitch2D;
      HEDDLE_TRY(check_format(memory.desc));
      HEDDLE_TRY(require(!backend::is_normalized_kind(memory.desc.f)));
      HEDDLE_TRY(check_limit(call, memory.width, cudaDevAttrMaxTexture2DLinearWidth));
      HEDDLE_TRY(check_limit(call, memory.height, cudaDevAttrMaxTexture2DLinearHeight));
      HEDDLE_TRY(check_linear_memory(call, memory.devPtr, memory.width * memory.height));
      HEDDLE_ASSIGN(int alignment, call.context().device.backend->attribute(cudaDevAttrTexturePitchAlignment));
      if (memory.pitchInBytes % alignment || memory.pitchInBytes < memory.width * backend::texel_bytes(memory.desc))
        return refuse(cudaErrorInvalidValue, "a texture's pitch must hold a row and be a multiple of " +
                                                 std::to_string(alignment) + "; use cudaMallocPitch");
      return memory.desc;
    }
  }
  return fail(cudaErrorInvalidValue);
}

Status check_sampling(const TextureSpec& spec, const cudaChannelFormatDesc& format) {
  const cudaTextureDesc& sampling = spec.sampling;
  HEDDLE_TRY(require(unsigned(sampling.filterMode) <= cudaFilterModeLinear &&
                     unsigned(sampling.readMode) <= cudaReadModeNormalizedFloat));
  for (cudaTextureAddressMode mode : sampling.addressMode) HEDDLE_TRY(require(unsigned(mode) <= cudaAddressModeBorder));
  bool is_float = format.f == cudaChannelFormatKindFloat,
       is_normalized = sampling.readMode == cudaReadModeNormalizedFloat;
  HEDDLE_TRY(require(!is_normalized || (!is_float && format.x < 32), cudaErrorInvalidNormSetting));
  HEDDLE_TRY(require(is_normalized || !backend::is_normalized_kind(format.f), cudaErrorInvalidNormSetting));
  bool filters = sampling.filterMode == cudaFilterModeLinear && spec.resource.resType != cudaResourceTypeLinear;
  return require(!filters || is_float || is_normalized, cudaErrorInvalidFilterSetting);
}

/// A view chooses levels and layers, and reads their texels in another format of the same size.
Result<cudaChannelFormatDesc> check_view(const backend::Levels& levels, const cudaResourceViewDesc& view) {
  if (view.format > cudaResViewFormatFloat4 && view.format <= cudaResViewFormatUnsignedBlockCompressed7)
    return refuse(cudaErrorNotSupported, "compressed formats of texels are not supported");
  HEDDLE_TRY(require(view.format > cudaResViewFormatNone && view.format <= cudaResViewFormatFloat4));
  const backend::ArrayShape& shape = levels.front()->shape;
  cudaChannelFormatDesc format = backend::viewed_format(view.format);
  if (backend::texel_bytes(format) != backend::texel_bytes(shape.format) || view.width != shape.extent.width ||
      view.height != shape.extent.height || view.depth != shape.extent.depth)
    return refuse(cudaErrorInvalidValue,
                  "a texture's view must have the extent of its array, and texels of the same size");
  size_t layers = shape.flags & cudaArrayLayered ? shape.extent.depth / shape.slices_per_layer() : 1;
  HEDDLE_TRY(require(view.firstMipmapLevel <= view.lastMipmapLevel && view.lastMipmapLevel < levels.size() &&
                     view.firstLayer <= view.lastLayer && view.lastLayer < layers));
  return format;
}

Result<TextureSpec> make_spec(Call& call, const cudaResourceDesc& resource, const cudaTextureDesc* sampling,
                              const cudaResourceViewDesc* view = nullptr) {
  TextureSpec spec{resource, {}, sampling ? *sampling : cudaTextureDesc{}};
  HEDDLE_ASSIGN(cudaChannelFormatDesc format, resolve_resource(call, spec));
  if (view && !spec.levels.empty()) {
    spec.view = *view;
    HEDDLE_ASSIGN(format, check_view(spec.levels, *view));
  }
  HEDDLE_TRY(sampling ? check_sampling(spec, format) : require(resource.resType == cudaResourceTypeArray));
  return spec;
}

/// Kernels that are already queued must see the old binding.
Status apply_binding(Call& call, Module& module, const BoundReference& bound) {
  HEDDLE_TRY(synchronize(call, module.context));
  return module.backend->bind_reference(bound.variable, bound.spec, !bound.settings);
}

}  // namespace

Result<backend::Levels> create_array(Call& call, const backend::ArrayShape& shape, unsigned mipmap_levels) {
  HEDDLE_TRY(check_format(shape.format));
  HEDDLE_TRY(check_extent(call, shape));
  HEDDLE_TRY(check_uncapturable_call(call, "an array was allocated"));
  size_t longest = std::max({shape.extent.width, shape.extent.height, shape.is_stacked() ? 0 : shape.extent.depth});
  HEDDLE_ASSIGN(auto levels, call.context().backend->create_array(
                                 shape, std::min<unsigned>(mipmap_levels, std::bit_width(longest))));
  for (const auto& level : levels) call.runtime.arrays.add(level, &call.context());
  return levels;
}

Status free_array(Call& call, const backend::Levels& levels) {
  HEDDLE_TRY(check_uncapturable_call(call, "an array was freed"));
  for (const auto& level : levels) (void)call.runtime.arrays.remove(level.get());
  return synchronize(call, call.context());
}

Result<cudaChannelFormatDesc> format_of_resource(Call& call, const cudaResourceDesc& resource) {
  TextureSpec spec{resource};
  return resolve_resource(call, spec);
}

Result<uint64_t> create_texture(Call& call, const cudaResourceDesc& resource, const cudaTextureDesc* sampling,
                                const cudaResourceViewDesc* view) {
  HEDDLE_ASSIGN(TextureSpec spec, make_spec(call, resource, sampling, view));
  HEDDLE_ASSIGN(auto handle, call.context().backend->create_texture(spec, !sampling));
  call.runtime.textures[!sampling][{&call.context(), *handle}] = std::make_shared<Texture>(Texture{spec, handle});
  return *handle;
}

Result<std::shared_ptr<Texture>> find_texture(Call& call, uint64_t handle, bool is_surface) {
  auto entry = call.runtime.textures[is_surface].find({&call.context(), handle});
  HEDDLE_TRY(require(entry != call.runtime.textures[is_surface].end()));
  return entry->second;
}

Status destroy_texture(Call& call, uint64_t handle, bool is_surface) {
  if (!handle) return {};
  HEDDLE_ASSIGN(auto texture, find_texture(call, handle, is_surface));
  call.runtime.textures[is_surface].erase({&call.context(), handle});
  // Programs destroy a texture right after the launch that reads it, which on a GPU is harmless.
  return call.runtime.captures.empty() ? synchronize(call, call.context()) : Status();
}

Status bind_reference(Call& call, const void* reference, cudaResourceDesc resource, const cudaTextureDesc* settings,
                      size_t* offset) {
  if (offset) *offset = 0;
  if (resource.resType == cudaResourceTypeLinear) {
    auto& [start, format, bytes] = resource.res.linear;
    // The size may be left out, which makes it the largest there is.
    if (const Allocation* allocation = find_allocation(call, address_of(start)))
      bytes = std::min(bytes, allocation->address + allocation->bytes - address_of(start));
    if (offset) {
      HEDDLE_ASSIGN(int alignment, call.context().device.backend->attribute(cudaDevAttrTextureAlignment));
      *offset = address_of(start) % alignment;
      start = pointer_to(address_of(start) - *offset);
      bytes += *offset;
    }
  }
  HEDDLE_TRY(
      require(call.runtime.symbols.contains(reference), settings ? cudaErrorInvalidTexture : cudaErrorInvalidSurface));
  HEDDLE_ASSIGN(auto symbol, find_symbol(call, reference));
  HEDDLE_ASSIGN(TextureSpec spec, make_spec(call, resource, settings));
  Result<size_t> index = variable_index(*symbol.first, symbol.second);
  if (!index.ok()) return {};  // No kernel reads it, so the compiler dropped it.
  BoundReference bound{*index, std::move(spec), settings};
  symbol.first->references[reference] = bound;
  return apply_binding(call, *symbol.first, bound);
}

Status bind_reference(Call& call, Module& module, size_t index, const cudaResourceDesc& resource,
                      const cudaTextureDesc* settings) {
  HEDDLE_ASSIGN(TextureSpec spec, make_spec(call, resource, settings));
  return apply_binding(call, module, {index, std::move(spec), settings});
}

Status unbind_reference(Call& call, const void* reference) {
  HEDDLE_TRY(require(call.runtime.symbols.contains(reference), cudaErrorInvalidTexture));
  HEDDLE_ASSIGN(auto symbol, find_symbol(call, reference));
  symbol.first->references.erase(reference);
  return {};
}

Status refresh_references(Call& call, Module& module) {
  std::vector<BoundReference> changed;
  for (auto& [reference, bound] : module.references) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the structure has no padding, and any change counts.
    if (!bound.settings || std::memcmp(bound.settings, &bound.spec.sampling, sizeof *bound.settings) == 0) continue;
    HEDDLE_ASSIGN(bound.spec, make_spec(call, bound.spec.resource, bound.settings));
    changed.push_back(bound);
  }
  for (const BoundReference& bound : changed) HEDDLE_TRY(apply_binding(call, module, bound));
  return {};
}

}  // namespace heddle::runtime
