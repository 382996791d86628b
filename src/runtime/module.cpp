#include "runtime/module.h"

#include <algorithm>

#include "runtime/clusters.h"
#include "runtime/memory.h"
#include "runtime/tool.h"

namespace heddle::runtime {
namespace {

/// `symbol` is what the image is wanted for.
Result<std::shared_ptr<backend::Image>> program_image(Program& program, backend::Device* device,
                                                      const std::string& symbol) {
  if (!program.code) {
    Result<image::Image> image = image::read_image_at(program.start);
    if (image.status().code() == image::kMachineCode || image.status().code() == image::kNotDeviceCode)
      return refuse(cudaErrorNoKernelImageForDevice,
                    quoted_name(symbol) + " was not built by Heddle; rebuild it with heddle-nvcc");
    HEDDLE_ASSIGN(image::Image read, with_cuda_error(std::move(image)));
    program.code.emplace(std::move(read), false);
  }
  return program.code->image_for(device);
}

Result<std::shared_ptr<Module>> program_module(Call& call, Context& context, Program& program,
                                               const std::string& symbol) {
  if (auto known = context.programs.find(&program); known != context.programs.end()) return known->second;
  HEDDLE_ASSIGN(auto image, program_image(program, &*context.device.backend, symbol));
  HEDDLE_ASSIGN(auto module, load_module(call, context, image));
  return context.programs[&program] = module;
}

Result<Variable> managed_variable(Call& call, Program& program, const std::string& name) {
  HEDDLE_TRY(call.start());
  Context& context = *call.runtime.devices[0]->primary;
  HEDDLE_TRY(open_context(call, context));
  HEDDLE_ASSIGN(auto module, program_module(call, context, program, name));
  return module_variable(*module, name);
}

/// Host memory with a variable's first value, so that a program with no device gets as far as its first error code.
void* stand_in_for(Program& program, const std::string& name) {
  Result<std::shared_ptr<backend::Image>> image = program_image(program, nullptr, name);
  if (!image.ok()) return nullptr;
  for (const ptx::Variable& variable : (*image)->declarations.variables) {
    if (variable.name != name) continue;
    auto* bytes = new (std::align_val_t{variable.alignment}) std::byte[variable.size]();
    std::ranges::copy(variable.initial, bytes);
    return bytes;
  }
  return nullptr;
}

}  // namespace

Program* register_program(Call& call, const void* start) {
  std::shared_ptr<Program>& program = call.runtime.programs[start];
  if (!program) program = std::make_shared<Program>(Program{start});
  ++program->references;
  return program.get();
}

void unregister_program(Call& call, Program& program) {
  Runtime& runtime = call.runtime;
  if (--program.references > 0) return;
  std::erase_if(runtime.symbols, [&](const auto& entry) { return entry.second.program == &program; });
  // The modules stay until their contexts close: kernels may be running, and static destructors may read variables.
  runtime.contexts.for_each([&](Context& context) {
    auto module = context.programs.extract(&program);
    if (!module) return;
    std::erase_if(context.functions, [&](const auto& entry) { return entry.second->module.lock() == module.mapped(); });
    runtime.modules.add(module.mapped(), &context);
  });
  runtime.programs.erase(program.start);
}

void place_managed_variable(Call& call, Program& program, void** slot, const std::string& name) {
  Result<Variable> variable = managed_variable(call, program, name);
  *slot = variable.ok() ? pointer_to(variable->address) : stand_in_for(program, name);
  call.runtime.symbols[*slot] = {&program, name};
}

void place_managed_variables(Call& call) {
  for (const auto& [start, program] : call.runtime.programs) {
    for (const auto& [slot, name] : program->managed_variables) {
      call.runtime.symbols.erase(*slot);
      place_managed_variable(call, *program, slot, name);
    }
  }
}

Result<std::shared_ptr<Module>> load_module(Call& call, Context& context,
                                            const std::shared_ptr<backend::Image>& image) {
  HEDDLE_ASSIGN(auto loaded, context.backend->load(image));
  auto module = std::make_shared<Module>(Module{context, image, loaded});
  if (tool) tool->module_loaded(*image);
  const std::vector<ptx::Variable>& variables = image->declarations.variables;
  for (size_t index = 0; index < variables.size(); ++index) {
    Result<Address> address = loaded->variable(index);
    if (!address.ok() || call.runtime.allocations.contains(*address)) continue;
    MemoryKind kind = variables[index].managed ? MemoryKind::Managed : MemoryKind::Device;
    add_allocation(call, {*address, variables[index].size, kind, Allocation::Origin::Variable, &context});
    module->allocations.push_back(*address);
  }
  return module;
}

void unload_module(Call& call, Module& module) {
  for (Address address : module.allocations) call.runtime.allocations.erase(address);
  for (const auto& [name, function] : module.functions) (void)call.runtime.functions.remove(function.get());
  (void)call.runtime.modules.remove(&module);
}

Result<FunctionRef> module_function(Call& call, const std::shared_ptr<Module>& module, std::string_view name) {
  if (auto known = module->functions.find(name); known != module->functions.end()) return known->second;
  const ptx::Function* declaration = module->image->declarations.find_kernel(name);
  HEDDLE_TRY(require(declaration && declaration->is_defined, cudaErrorSymbolNotFound));
  HEDDLE_ASSIGN(auto kernel, module->backend->kernel(*declaration));
  HEDDLE_ASSIGN(cudaFuncAttributes attributes, kernel->attributes());
  describe_clusters(*declaration, attributes);
  auto function = std::make_shared<Function>(Function{module, module->context, *declaration, kernel, attributes});
  call.runtime.functions.add(function, &module->context);
  return module->functions[declaration->name] = function;
}

Status require_body(const Function& function) {
  std::shared_ptr<Module> module = function.module.lock();
  if (!module || !std::ranges::count(module->image->hollow_kernels, function.declaration.name)) return {};
  return refuse(cudaErrorNoKernelImageForDevice,
                "kernel " + quoted_name(function.declaration.name) +
                    " was not launched: it does its work only where __CUDA_ARCH__ is more than " +
                    std::to_string(module->image->declarations.target * 10) +
                    ", which is what this device runs; give it a body for that too, or run it on a newer GPU");
}

Result<size_t> variable_index(const Module& module, std::string_view name) {
  const std::vector<ptx::Variable>& variables = module.image->declarations.variables;
  auto variable = std::ranges::find(variables, name, &ptx::Variable::name);
  HEDDLE_TRY(require(variable != variables.end(), cudaErrorSymbolNotFound));
  return variable - variables.begin();
}

Result<Variable> module_variable(Module& module, std::string_view name) {
  HEDDLE_ASSIGN(size_t index, variable_index(module, name));
  HEDDLE_ASSIGN(Address address, module.backend->variable(index));
  return Variable{address, module.image->declarations.variables[index].size};
}

Result<std::pair<std::shared_ptr<Module>, std::string>> find_symbol(Call& call, const void* symbol) {
  auto entry = call.runtime.symbols.find(symbol);
  if (entry == call.runtime.symbols.end())
    return refuse(cudaErrorInvalidSymbol,
                  "a symbol must be a __device__ or __constant__ variable itself, with no `&` or quotes");
  HEDDLE_ASSIGN(auto module, program_module(call, call.context(), *entry->second.program, entry->second.name));
  return std::pair(module, entry->second.name);
}

Result<FunctionRef> find_function(Call& call, const void* handle) {
  auto& known = call.context().functions;
  if (auto entry = known.find(handle); entry != known.end()) return entry->second;
  if (!call.runtime.symbols.contains(handle))
    return call.runtime.functions.find(handle,
                                       handle ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction);
  HEDDLE_ASSIGN(auto symbol, find_symbol(call, handle));
  Result<FunctionRef> function = module_function(call, symbol.first, symbol.second);
  if (function.status().code() == cudaErrorSymbolNotFound)
    return refuse(cudaErrorInvalidDeviceFunction, "kernel " + quoted_name(symbol.second) +
                                                      " is missing from the device code; does __CUDA_ARCH__ hide it?");
  if (function.ok()) known[handle] = *function;
  return function;
}

Result<Variable> find_variable(Call& call, const void* symbol) {
  // The host's address of a managed variable is the variable.
  const Allocation* managed = find_allocation(call, address_of(symbol));
  if (managed && call.runtime.symbols.contains(symbol)) return Variable{managed->address, managed->bytes};
  HEDDLE_ASSIGN(auto found, find_symbol(call, symbol));
  Result<Variable> variable = module_variable(*found.first, found.second);
  return variable.status().code() == cudaErrorSymbolNotFound ? fail(cudaErrorInvalidSymbol) : variable;
}

}  // namespace heddle::runtime
