// The driver API: arrays, and textures and surfaces as objects and as references.
#include "backend/driver_formats.h"
#include "runtime/driver_api/driver_call.h"
#include "runtime/driver_api/driver_state.h"
#include "runtime/memory.h"
#include "runtime/texture.h"

namespace heddle::runtime {
namespace {

using backend::runtime_format;

struct Resource {
  cudaResourceDesc description{};
  cudaChannelFormatDesc format{};
};

Result<Resource> runtime_resource(Call& call, const CUDA_RESOURCE_DESC& resource) {
  Resource result{{cudaResourceType(resource.resType)}};
  auto& to = result.description.res;
  const auto& from = resource.res;
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY: {
      HEDDLE_ASSIGN(auto array, call.runtime.arrays.find(from.array.hArray));
      result.format = array->shape.format;
      to.array.array = cudaArray_t(from.array.hArray);
      return result;
    }
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: {
      HEDDLE_ASSIGN(auto levels, call.runtime.mipmaps.find(from.mipmap.hMipmappedArray));
      result.format = levels->front()->shape.format;
      to.mipmap.mipmap = cudaMipmappedArray_t(from.mipmap.hMipmappedArray);
      return result;
    }
    case CU_RESOURCE_TYPE_LINEAR:
      result.format = runtime_format(from.linear.format, from.linear.numChannels);
      to.linear = {pointer_to(from.linear.devPtr), result.format, from.linear.sizeInBytes};
      return result;
    case CU_RESOURCE_TYPE_PITCH2D:
      result.format = runtime_format(from.pitch2D.format, from.pitch2D.numChannels);
      to.pitch2D = {pointer_to(from.pitch2D.devPtr), result.format, from.pitch2D.width, from.pitch2D.height,
                    from.pitch2D.pitchInBytes};
      return result;
  }
  return fail(cudaErrorInvalidValue);
}

CUresult get_reference(void* handle, CUmodule module, const char* name, bool is_surface, Caller caller = {}) {
  return in_context(
      [&](Call& call) {
        HEDDLE_TRY(require(name));
        HEDDLE_ASSIGN(auto found, call.runtime.modules.find(module));
        HEDDLE_ASSIGN(size_t index, variable_index(*found, name));
        HEDDLE_TRY(
            require(found->image->declarations.variables[index].type == ptx::Type::None, cudaErrorSymbolNotFound));
        Handles<Reference>& references = DriverState::of(call).references;
        Reference* known = nullptr;
        references.for_each([&](Reference& reference) {
          if (reference.module.lock() == found && reference.variable == index) known = &reference;
        });
        if (!known) known = references.add(std::make_shared<Reference>(Reference{found, index, is_surface}), nullptr);
        return store(static_cast<Reference**>(handle), known);
      },
      caller);
}

template <class Lambda>
CUresult read_reference(const void* handle, Lambda body, Caller caller = {}) {
  return in_context(
      [&](Call& call) -> Status {
        HEDDLE_ASSIGN(auto reference, DriverState::of(call).references.find(handle));
        return body(*reference);
      },
      caller);
}

template <class Lambda>
CUresult change_reference(const void* handle, Lambda body, Caller caller = {}) {
  return in_context(
      [&](Call& call) -> Status {
        HEDDLE_ASSIGN(auto reference, DriverState::of(call).references.find(handle));
        reference->has_changed = true;
        return body(call, *reference);
      },
      caller);
}

Status apply(Call& call, Module& module, const Reference& reference) {
  CUDA_RESOURCE_DESC bound = *reference.resource;
  if (bound.resType == CU_RESOURCE_TYPE_LINEAR) {
    bound.res.linear.format = reference.format;
    bound.res.linear.numChannels = reference.channels;
  }
  HEDDLE_ASSIGN(Resource resource, runtime_resource(call, bound));
  cudaTextureDesc sampling = backend::runtime_sampling(reference.sampling, resource.format);
  return bind_reference(call, module, reference.variable, resource.description,
                        reference.is_surface ? nullptr : &sampling);
}

}  // namespace

Status apply_references(Call& call) {
  if (!call.runtime.driver) return {};
  Handles<Reference>& references = call.runtime.driver->references;
  std::vector<const Reference*> unloaded;
  std::vector<std::pair<std::shared_ptr<Module>, Reference>> changed;
  references.for_each([&](Reference& reference) {
    std::shared_ptr<Module> module = reference.module.lock();
    if (!module && reference.variable != SIZE_MAX) unloaded.push_back(&reference);
    if (module && &module->context == &call.context() && reference.resource &&
        std::exchange(reference.has_changed, false))
      changed.emplace_back(module, reference);
  });
  for (const Reference* reference : unloaded) (void)references.remove(reference);
  for (const auto& [module, reference] : changed) HEDDLE_TRY(apply(call, *module, reference));
  return {};
}

extern "C" {

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* descriptor) {
  if (!descriptor) return CUDA_ERROR_INVALID_VALUE;
  CUDA_ARRAY3D_DESCRIPTOR flat{descriptor->Width, descriptor->Height, 0, descriptor->Format, descriptor->NumChannels};
  return cuArray3DCreate(array, &flat);
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* descriptor) {
  if (!descriptor) return CUDA_ERROR_INVALID_VALUE;
  const auto& [width, height, depth, format, channels, flags] = *descriptor;
  cudaChannelFormatDesc texel = runtime_format(format, channels);
  return CoreCall(calls::Malloc3DArray)(array, &texel, cudaExtent{width, height, depth}, flags);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* descriptor,
                                unsigned numLevels) {
  if (!descriptor) return CUDA_ERROR_INVALID_VALUE;
  const auto& [width, height, depth, format, channels, flags] = *descriptor;
  cudaChannelFormatDesc texel = runtime_format(format, channels);
  return CoreCall(calls::MallocMipmappedArray)(mipmap, &texel, cudaExtent{width, height, depth}, numLevels, flags);
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray array) {
  return in_context([&](Call& call) {
    HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
    const auto& [format, extent, flags] = found->shape;
    return store(descriptor,
                 CUDA_ARRAY3D_DESCRIPTOR{extent.width, extent.height, extent.depth, backend::driver_format(format),
                                         backend::channel_count(format), flags});
  });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* descriptor, CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR full{.Format = CU_AD_FORMAT_FLOAT};
  if (CUresult result = cuArray3DGetDescriptor(&full, array)) return result;
  if (!descriptor || full.Depth) return CUDA_ERROR_INVALID_VALUE;
  *descriptor = {full.Width, full.Height, full.Format, full.NumChannels};
  return CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* sampling,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
  return in_context([&](Call& call) {
    HEDDLE_TRY(require(texture && resource && sampling));
    if (view) return refuse(cudaErrorNotSupported, "resource views of textures are not supported");
    HEDDLE_ASSIGN(Resource found, runtime_resource(call, *resource));
    cudaTextureDesc settings = backend::runtime_sampling(*sampling, found.format);
    return store(texture, create_texture(call, found.description, &settings));
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return in_context([&](Call& call) {
    HEDDLE_TRY(require(surface && resource));
    HEDDLE_ASSIGN(Resource found, runtime_resource(call, *resource));
    return store(surface, create_texture(call, found.description, nullptr));
  });
}

CUresult cuModuleGetTexRef(CUtexref* texture, CUmodule module, const char* name) {
  return get_reference(static_cast<void*>(texture), module, name, false);
}

CUresult cuModuleGetSurfRef(CUsurfref* surface, CUmodule module, const char* name) {
  return get_reference(static_cast<void*>(surface), module, name, true);
}

CUresult cuTexRefCreate(CUtexref* texture) {
  return in_context([&](Call& call) {
    HEDDLE_TRY(require(texture));
    auto unattached = std::make_shared<Reference>(Reference{.variable = SIZE_MAX});
    return store(texture, DriverState::of(call).references.add(unattached, nullptr));
  });
}

CUresult cuTexRefDestroy(CUtexref texture) {
  return in_context([&](Call& call) { return DriverState::of(call).references.remove(texture); });
}

CUresult cuTexRefSetArray(CUtexref texture, CUarray array, unsigned) {
  return change_reference(texture, [&](Call& call, Reference& reference) {
    HEDDLE_ASSIGN(auto found, call.runtime.arrays.find(array));
    reference.format = backend::driver_format(found->shape.format);
    reference.channels = backend::channel_count(found->shape.format);
    return store(&reference.resource, CUDA_RESOURCE_DESC{CU_RESOURCE_TYPE_ARRAY, {.array = {array}}});
  });
}

CUresult cuSurfRefSetArray(CUsurfref surface, CUarray array, unsigned flags) {
  return cuTexRefSetArray(CUtexref(surface), array, flags);
}

CUresult cuTexRefSetAddress(size_t* offset, CUtexref texture, CUdeviceptr address, size_t bytes) {
  return change_reference(texture, [&](Call& call, Reference& reference) {
    HEDDLE_ASSIGN(int alignment, call.context().device.backend->attribute(cudaDevAttrTextureAlignment));
    size_t before = address % alignment;
    HEDDLE_TRY(require(find_allocation(call, address) && (offset || before == 0)));
    store_if_wanted(offset, before);
    return store(
        &reference.resource,
        CUDA_RESOURCE_DESC{CU_RESOURCE_TYPE_LINEAR,
                           {.linear = {address - before, reference.format, reference.channels, bytes + before}}});
  });
}

CUresult cuTexRefSetAddress2D(CUtexref texture, const CUDA_ARRAY_DESCRIPTOR* shape, CUdeviceptr address, size_t pitch) {
  return change_reference(texture, [&](Call& call, Reference& reference) {
    HEDDLE_TRY(require(shape && find_allocation(call, address)));
    reference.format = shape->Format;
    reference.channels = shape->NumChannels;
    return store(&reference.resource, CUDA_RESOURCE_DESC{CU_RESOURCE_TYPE_PITCH2D,
                                                         {.pitch2D = {address, shape->Format, shape->NumChannels,
                                                                      shape->Width, shape->Height, pitch}}});
  });
}

CUresult cuTexRefSetFormat(CUtexref texture, CUarray_format format, int channels) {
  return change_reference(texture, [&](Call&, Reference& reference) {
    HEDDLE_TRY(require(runtime_format(format, channels).x));
    reference.format = format;
    return store(&reference.channels, channels);
  });
}

CUresult cuTexRefSetAddressMode(CUtexref texture, int dimension, CUaddress_mode mode) {
  return change_reference(texture, [&](Call&, Reference& reference) {
    HEDDLE_TRY(require(unsigned(dimension) < 3 && unsigned(mode) <= CU_TR_ADDRESS_MODE_BORDER));
    return store(&reference.sampling.addressMode[dimension], mode);
  });
}

CUresult cuTexRefSetFilterMode(CUtexref texture, CUfilter_mode mode) {
  return change_reference(texture, [&](Call&, Reference& reference) {
    HEDDLE_TRY(require(unsigned(mode) <= CU_TR_FILTER_MODE_LINEAR));
    return store(&reference.sampling.filterMode, mode);
  });
}

CUresult cuTexRefSetFlags(CUtexref texture, unsigned flags) {
  return change_reference(texture,
                          [&](Call&, Reference& reference) { return store(&reference.sampling.flags, flags); });
}

CUresult cuTexRefGetArray(CUarray* array, CUtexref texture) {
  return read_reference(texture, [&](const Reference& reference) {
    HEDDLE_TRY(require(reference.resource && reference.resource->resType == CU_RESOURCE_TYPE_ARRAY));
    return store(array, reference.resource->res.array.hArray);
  });
}

CUresult cuSurfRefGetArray(CUarray* array, CUsurfref surface) { return cuTexRefGetArray(array, CUtexref(surface)); }

CUresult cuTexRefGetAddress(CUdeviceptr* address, CUtexref texture) {
  return read_reference(texture, [&](const Reference& reference) {
    HEDDLE_TRY(require(reference.resource && reference.resource->resType >= CU_RESOURCE_TYPE_LINEAR));
    return store(address, reference.resource->res.linear.devPtr);
  });
}

CUresult cuTexRefGetFormat(CUarray_format* format, int* channels, CUtexref texture) {
  return read_reference(texture, [&](const Reference& reference) -> Status {
    store_if_wanted(format, reference.format);
    store_if_wanted(channels, reference.channels);
    return {};
  });
}

CUresult cuTexRefGetAddressMode(CUaddress_mode* mode, CUtexref texture, int dimension) {
  return read_reference(texture, [&](const Reference& reference) {
    HEDDLE_TRY(require(unsigned(dimension) < 3));
    return store(mode, reference.sampling.addressMode[dimension]);
  });
}

CUresult cuTexRefGetFilterMode(CUfilter_mode* mode, CUtexref texture) {
  return read_reference(texture,
                        [&](const Reference& reference) { return store(mode, reference.sampling.filterMode); });
}

CUresult cuTexRefGetFlags(unsigned* flags, CUtexref texture) {
  return read_reference(texture, [&](const Reference& reference) { return store(flags, reference.sampling.flags); });
}

}  // extern "C"
}  // namespace heddle::runtime
