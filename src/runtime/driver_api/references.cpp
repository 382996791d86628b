// The driver API: texture and surface references.
#include "backend/driver_formats.h"
#include "runtime/driver_api/driver_state.h"
#include "runtime/driver_api/textures.h"
#include "runtime/memory.h"
#include "runtime/texture.h"

namespace heddle::runtime {
namespace {

using backend::runtime_format;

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

Status copy_color(float* to, const float* from) {
  HEDDLE_TRY(require(to && from));
  std::copy_n(from, 4, to);
  return {};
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

CUresult cuTexRefSetMipmappedArray(CUtexref texture, CUmipmappedArray mipmap, unsigned) {
  return change_reference(texture, [&](Call& call, Reference& reference) {
    HEDDLE_TRY(call.runtime.mipmaps.find(mipmap).status());
    return store(&reference.resource, CUDA_RESOURCE_DESC{CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, {.mipmap = {mipmap}}});
  });
}

CUresult cuTexRefSetMipmapFilterMode(CUtexref texture, CUfilter_mode mode) {
  return change_reference(texture, [&](Call&, Reference& reference) {
    HEDDLE_TRY(require(unsigned(mode) <= CU_TR_FILTER_MODE_LINEAR));
    return store(&reference.sampling.mipmapFilterMode, mode);
  });
}

CUresult cuTexRefSetMipmapLevelBias(CUtexref texture, float bias) {
  return change_reference(
      texture, [&](Call&, Reference& reference) { return store(&reference.sampling.mipmapLevelBias, bias); });
}

CUresult cuTexRefSetMipmapLevelClamp(CUtexref texture, float lowest, float highest) {
  return change_reference(texture, [&](Call&, Reference& reference) {
    reference.sampling.minMipmapLevelClamp = lowest;
    return store(&reference.sampling.maxMipmapLevelClamp, highest);
  });
}

CUresult cuTexRefSetMaxAnisotropy(CUtexref texture, unsigned anisotropy) {
  return change_reference(
      texture, [&](Call&, Reference& reference) { return store(&reference.sampling.maxAnisotropy, anisotropy); });
}

CUresult cuTexRefSetBorderColor(CUtexref texture, float* color) {
  return change_reference(
      texture, [&](Call&, Reference& reference) { return copy_color(reference.sampling.borderColor, color); });
}

CUresult cuTexRefGetMipmappedArray(CUmipmappedArray* mipmap, CUtexref texture) {
  return read_reference(texture, [&](const Reference& reference) {
    HEDDLE_TRY(require(reference.resource && reference.resource->resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY));
    return store(mipmap, reference.resource->res.mipmap.hMipmappedArray);
  });
}

CUresult cuTexRefGetMipmapFilterMode(CUfilter_mode* mode, CUtexref texture) {
  return read_reference(texture,
                        [&](const Reference& reference) { return store(mode, reference.sampling.mipmapFilterMode); });
}

CUresult cuTexRefGetMipmapLevelBias(float* bias, CUtexref texture) {
  return read_reference(texture,
                        [&](const Reference& reference) { return store(bias, reference.sampling.mipmapLevelBias); });
}

CUresult cuTexRefGetMipmapLevelClamp(float* lowest, float* highest, CUtexref texture) {
  return read_reference(texture, [&](const Reference& reference) {
    HEDDLE_TRY(store(lowest, reference.sampling.minMipmapLevelClamp));
    return store(highest, reference.sampling.maxMipmapLevelClamp);
  });
}

CUresult cuTexRefGetMaxAnisotropy(int* anisotropy, CUtexref texture) {
  return read_reference(
      texture, [&](const Reference& reference) { return store(anisotropy, reference.sampling.maxAnisotropy); });
}

CUresult cuTexRefGetBorderColor(float* color, CUtexref texture) {
  return read_reference(texture,
                        [&](const Reference& reference) { return copy_color(color, reference.sampling.borderColor); });
}

}  // extern "C"
}  // namespace heddle::runtime
