// The driver API: modules and libraries.
#include "runtime/driver_api/driver_call.h"
#include "runtime/driver_api/driver_state.h"
#include "runtime/driver_api/images.h"
#include "runtime/memory.h"

namespace heddle::runtime {
namespace {

Status load_into_context(Call& call, CUmodule* handle, Result<image::Image> code) {
  HEDDLE_TRY(require(handle));
  HEDDLE_TRY(code.status());
  HEDDLE_ASSIGN(auto image, DeviceCode(std::move(*code), true).image_for(likely_device(call)));
  HEDDLE_ASSIGN(auto module, load_module(call, call.context(), image));
  return store(handle, call.runtime.modules.add(module, &call.context()));
}

template <class Lambda>
CUresult on_module(CUmodule handle, Lambda body, Caller caller = {}) {
  return in_context(
      [&](Call& call) -> Status {
        HEDDLE_ASSIGN(auto module, call.runtime.modules.find(handle));
        return body(call, module);
      },
      handle, caller);
}

std::vector<const ptx::Function*> kernels_of(const backend::Image& image) {
  std::vector<const ptx::Function*> kernels;
  for (const ptx::Function& function : image.declarations.functions)
    if (function.is_kernel && function.is_defined) kernels.push_back(&function);
  return kernels;
}

Status get_variable(Module& module, const char* name, CUdeviceptr* address, size_t* bytes) {
  HEDDLE_TRY(require(name && (address || bytes)));
  HEDDLE_ASSIGN(Variable variable, module_variable(module, name));
  store_if_wanted(address, variable.address);
  store_if_wanted(bytes, variable.bytes);
  return {};
}

Result<std::shared_ptr<Module>> library_module(Call& call, const Library& library) {
  HEDDLE_ASSIGN(auto found, find_symbol(call, &library));
  return found.first;
}

void unload_library(Call& call, Library& library) {
  DriverState& state = DriverState::of(call);
  call.runtime.contexts.for_each([&](Context& context) {
    auto module = context.programs.extract(library.program);
    if (!module) return;
    for (const auto& [name, kernel] : library.kernels) context.functions.erase(kernel.get());
    unload_module(call, *module.mapped());
  });
  unregister_program(call, *library.program);
  for (const auto& [name, kernel] : library.kernels) (void)state.kernels.remove(kernel.get());
  (void)state.libraries.remove(&library);
}

Status load_library(Call& call, CUlibrary* handle, Result<image::Image> code) {
  HEDDLE_TRY(require(handle));
  HEDDLE_TRY(code.status());
  DeviceCode device_code(std::move(*code), true);
  HEDDLE_ASSIGN(auto image, device_code.image_for(likely_device(call)));
  DriverState& state = DriverState::of(call);
  auto library = std::make_shared<Library>();
  library->program = register_program(call, library.get());
  library->program->code = std::move(device_code);
  call.runtime.symbols[state.libraries.add(library, nullptr)] = {library->program, ""};
  for (const ptx::Function* function : kernels_of(*image)) {
    auto kernel = library->kernels[function->name] =
        std::make_shared<LibraryKernel>(LibraryKernel{*library, *function});
    call.runtime.symbols[state.kernels.add(kernel, nullptr)] = {library->program, function->name};
  }
  // Where there is a context, a fault in the code is reported here and not by the first launch.
  if (!call.thread.contexts.empty() && call.enter_context().ok()) {
    if (Status loaded = library_module(call, *library).status(); !loaded.ok()) {
      unload_library(call, *library);
      return loaded;
    }
  }
  return store(handle, library.get());
}

template <class Lambda>
CUresult on_library(CUlibrary handle, Needs needs, Lambda body, Caller caller = {}) {
  auto run = [&](Call& call) -> Status {
    HEDDLE_ASSIGN(auto library, DriverState::of(call).libraries.find(handle));
    return body(call, *library);
  };
  return needs == Needs::Context ? in_context(run, caller) : with_devices(run, caller);
}

template <class Lambda>
CUresult on_kernel(CUkernel handle, Lambda body, Caller caller = {}) {
  return with_devices(
      [&](Call& call) -> Status {
        HEDDLE_ASSIGN(auto kernel, DriverState::of(call).kernels.find(handle));
        return body(*kernel);
      },
      caller);
}

}  // namespace

extern "C" {

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return in_context([&](Call& call) { return load_into_context(call, module, read_device_code_file(path)); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) { return cuModuleLoadData(module, image); }

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned numOptions, CUjit_option* options,
                            void** optionValues) {
  return in_context([&](Call& call) {
    HEDDLE_ASSIGN(JitOptions logs, JitOptions::read(numOptions, options, optionValues));
    return logs.report(load_into_context(call, module, read_device_code(image)));
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return on_module(module, [&](Call& call, const std::shared_ptr<Module>& found) -> Status {
    for (const auto& [program, loaded] : found->context.programs)
      if (loaded == found) return refuse(cudaErrorNotPermitted, "this module belongs to a library or to the program");
    unload_module(call, *found);
    return {};
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return with_devices([&](Call&) { return store(mode, CU_MODULE_LAZY_LOADING); });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return on_module(module, [&](Call& call, const std::shared_ptr<Module>& found) {
    HEDDLE_TRY(require(name));
    HEDDLE_ASSIGN(FunctionRef kernel, module_function(call, found, name));
    return store(function, kernel.get());
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return on_module(module, [&](Call&, const auto& found) { return store(count, kernels_of(*found->image).size()); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) {
  return on_module(module, [&](Call& call, const std::shared_ptr<Module>& found) -> Status {
    std::vector<const ptx::Function*> kernels = kernels_of(*found->image);
    for (size_t index = 0; index < std::min<size_t>(count, kernels.size()); ++index) {
      HEDDLE_ASSIGN(FunctionRef kernel, module_function(call, found, kernels[index]->name));
      HEDDLE_TRY(store(functions, kernel.get()));
      ++functions;
    }
    return {};
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return on_module(module, [&](Call&, const auto& found) { return get_variable(*found, name, address, bytes); });
}

// The options of a library only let a driver save a copy.
CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* jitOptions, void** jitValues,
                           unsigned numJitOptions, CUlibraryOption*, void**, unsigned) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(JitOptions logs, JitOptions::read(numJitOptions, jitOptions, jitValues));
    return logs.report(load_library(call, library, read_device_code(image)));
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* jitOptions, void** jitValues,
                               unsigned numJitOptions, CUlibraryOption*, void**, unsigned) {
  return with_devices([&](Call& call) {
    HEDDLE_ASSIGN(JitOptions logs, JitOptions::read(numJitOptions, jitOptions, jitValues));
    return logs.report(load_library(call, library, read_device_code_file(path)));
  });
}

CUresult cuLibraryUnload(CUlibrary library) {
  return on_library(library, Needs::Devices, [&](Call& call, Library& found) -> Status {
    unload_library(call, found);
    return {};
  });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return on_library(library, Needs::Devices, [&](Call&, Library& found) {
    HEDDLE_TRY(require(name));
    auto entry = found.kernels.find(name);
    return entry == found.kernels.end() ? fail(cudaErrorSymbolNotFound) : store(kernel, entry->second.get());
  });
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return on_library(library, Needs::Devices, [&](Call&, Library& found) { return store(count, found.kernels.size()); });
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned count, CUlibrary library) {
  return on_library(library, Needs::Devices, [&](Call&, Library& found) -> Status {
    for (const auto& [name, kernel] : found.kernels) {
      if (count-- == 0) break;
      HEDDLE_TRY(store(kernels, kernel.get()));
      ++kernels;
    }
    return {};
  });
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return on_library(library, Needs::Context, [&](Call& call, Library& found) {
    HEDDLE_ASSIGN(auto loaded, library_module(call, found));
    return store(module, call.runtime.modules.add(loaded, &call.context()));
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name) {
  return on_library(library, Needs::Context, [&](Call& call, Library& found) {
    HEDDLE_ASSIGN(auto module, library_module(call, found));
    return get_variable(*module, name, address, bytes);
  });
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name) {
  return on_library(library, Needs::Context, [&](Call& call, Library& found) {
    HEDDLE_TRY(require(name));
    HEDDLE_ASSIGN(auto module, library_module(call, found));
    HEDDLE_ASSIGN(size_t index, variable_index(*module, name));
    HEDDLE_TRY(require(module->image->declarations.variables[index].managed, cudaErrorSymbolNotFound));
    return get_variable(*module, name, address, bytes);
  });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return on_kernel(kernel, [&](LibraryKernel& found) { return store(library, &found.library); });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  return on_kernel(kernel, [&](LibraryKernel& found) { return store(name, found.declaration.name.c_str()); });
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return on_kernel(kernel, [&](LibraryKernel& found) {
    const auto& parameters = found.declaration.parameters;
    HEDDLE_TRY(require(index < parameters.size()));
    store_if_wanted(bytes, parameters[index].size);
    return store(offset, parameters[index].offset);
  });
}

}  // extern "C"
}  // namespace heddle::runtime
