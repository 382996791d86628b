// Device code: what programs register, its loading into contexts, and the launch of its kernels.
#pragma once

#include "runtime/device_code.h"
#include "runtime/stream.h"

namespace heddle::runtime {

/// The device code of an object file, or of several that were linked. It is loaded into a context on first use there.
struct Program {
  const void* start = nullptr;  ///< Of its image, or any other address that is its own once it has `code`.
  int references = 0;
  std::optional<DeviceCode> code;
  std::vector<std::pair<void**, std::string>> managed_variables;  ///< Where the host keeps each one's address.
};

/// A texture reference that is bound, with the settings that its texture was made from.
struct BoundReference {
  size_t variable = 0;
  backend::TextureSpec spec;
  const cudaTextureDesc* settings = nullptr;
};

struct Module {
  Context& context;
  std::shared_ptr<backend::Image> image;
  std::shared_ptr<backend::Module> backend;
  std::map<std::string, std::shared_ptr<Function>, std::less<>> functions;
  std::vector<Address> allocations;
  std::map<const void*, BoundReference> references;
};

struct Function {
  std::weak_ptr<Module> module;
  Context& context;
  const ptx::Function& declaration;
  std::shared_ptr<backend::Kernel> kernel;
  cudaFuncAttributes attributes{};
  backend::Dimensions prepared_block{};
};
using FunctionRef = std::shared_ptr<Function>;

struct Variable {
  Address address = 0;
  size_t bytes = 0;
};

Program* register_program(Call& call, const void* start);
void unregister_program(Call& call, Program& program);
/// Gives the host the address of each managed variable that it lacks.
void place_managed_variables(Call& call);
void place_managed_variable(Call& call, Program& program, void** slot, const std::string& name);

Result<std::shared_ptr<Module>> load_module(Call& call, Context& context, const std::shared_ptr<backend::Image>& image);
void unload_module(Call& call, Module& module);
Result<FunctionRef> module_function(Call& call, const std::shared_ptr<Module>& module, std::string_view name);
Result<size_t> variable_index(const Module& module, std::string_view name);
Result<Variable> module_variable(Module& module, std::string_view name);

/// The current context's module for a registered kernel or variable, and the name that it has there.
Result<std::pair<std::shared_ptr<Module>, std::string>> find_symbol(Call& call, const void* symbol);
/// `handle` is a kernel's host stub or a `CUfunction`.
Result<FunctionRef> find_function(Call& call, const void* handle);
Result<Variable> find_variable(Call& call, const void* symbol);

/// Refuses a kernel whose body exists only for a newer GPU than the device is.
Status require_body(const Function& function);

Status set_function_attribute(Function& function, cudaFuncAttribute attribute, int value);
Result<int> resident_blocks(Function& function, int threads, size_t shared_bytes);
Result<size_t> available_shared_bytes(Function& function, int blocks, int threads);

/// What a launch's attributes ask for. Most of them only tune a launch, and a GPU too may ignore those.
struct LaunchOptions {
  bool cooperative = false;
  backend::Dimensions cluster{};  ///< All 0 if they give none.
  cudaClusterSchedulingPolicy cluster_policy = cudaClusterSchedulingPolicyDefault;
  bool may_start_early = false;
  /// A GPU may record these before the kernel ends, but need not. Each has the edge that a capture makes of it.
  std::vector<std::pair<cudaEvent_t, cudaGraphEdgeData>> events;
};

Result<LaunchOptions> read_launch_attributes(std::span<const cudaLaunchAttribute> attributes);
/// Names the kernel and the reason.
Status refuse_launch(const Function& function, cudaError_t code, const std::string& reason);
std::string shape_text(const backend::Dimensions& shape);
/// Checks a launch, copies its arguments, and has the kernel compiled if it is not yet.
Result<backend::Launch> make_launch(Call& call, const cudaKernelNodeParams& request, const LaunchOptions& options,
                                    const Stream* stream = nullptr);
Status launch(Call& call, const void* function, const CallConfiguration& configuration, void** arguments, void** extra,
              const LaunchOptions& options);

}  // namespace heddle::runtime
