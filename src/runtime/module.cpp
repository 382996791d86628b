#include "runtime/module.h"

#include <algorithm>
#include <cstring>

#include "ptx/parser.h"
#include "runtime/memory.h"

namespace heddle::runtime {
namespace {

constexpr size_t kConstantBytes = 65536;

Result<std::shared_ptr<Module>> program_module(Call& call, Context& context, Program& program) {
  if (auto known = context.programs.find(&program); known != context.programs.end()) return known->second;
  if (!program.image) {
    HEDDLE_ASSIGN(program.image, read_image(*program.header));
  }
  HEDDLE_ASSIGN(auto module, load_module(call, context, program.image));
  return context.programs[&program] = module;
}

Result<Variable> managed_variable(Call& call, Program& program, const std::string& name) {
  HEDDLE_TRY(call.start());
  Context& context = *call.runtime.devices[0]->primary;
  HEDDLE_TRY(open_context(call, context));
  HEDDLE_ASSIGN(auto module, program_module(call, context, program));
  return module_variable(*module, name);
}

/// Host memory with a variable's first value, so that a program with no device gets as far as its first error code.
void* stand_in_for(const Program& program, const std::string& name) {
  Result<std::shared_ptr<backend::Image>> image = read_image(*program.header);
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

Program* register_program(Call& call, const abi::ImageHeader* header) {
  std::shared_ptr<Program>& program = call.runtime.programs[header];
  if (!program) program = std::make_shared<Program>(Program{header});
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
  runtime.programs.erase(program.header);
}

void place_managed_variable(Call& call, Program& program, void** slot, const std::string& name) {
  Result<Variable> variable = managed_variable(call, program, name);
  *slot = variable.ok() ? pointer_to(variable->address) : stand_in_for(program, name);
  call.runtime.symbols[*slot] = {&program, name};
}

void place_managed_variables(Call& call) {
  for (const auto& [header, program] : call.runtime.programs) {
    for (const auto& [slot, name] : program->managed_variables) {
      call.runtime.symbols.erase(*slot);
      place_managed_variable(call, *program, slot, name);
    }
  }
}

Result<std::shared_ptr<backend::Image>> read_image(const abi::ImageHeader& header) {
  if (std::memcmp(header.magic, abi::kImageMagic, sizeof header.magic) != 0)
    return refuse(cudaErrorNoKernelImageForDevice,
                  "some of this program's device code was not built by Heddle; rebuild it with heddle-nvcc");
  if (header.version > abi::kImageVersion)
    return refuse(cudaErrorNoKernelImageForDevice, "this device code has format " + std::to_string(header.version) +
                                                       ", which needs a newer Heddle runtime");
  const char* home = reinterpret_cast<const char*>(&header + 1);
  return make_image(std::string(home + header.home_bytes + 1, header.ptx_bytes), std::string(home, header.home_bytes),
                    header.flags & abi::kImageDebug);
}

Result<std::shared_ptr<backend::Image>> make_image(std::string ptx, std::string home, bool debug) {
  size_t first_text = std::min(ptx.find('\0'), ptx.size());
  std::string gpu_ptx = ptx.substr(std::min(first_text + 1, ptx.size()));
  ptx.resize(first_text);
  Result<ptx::Module> declarations = ptx::parse_declarations(ptx);
  if (!declarations.ok()) return refuse(cudaErrorInvalidPtx, "cannot load PTX: " + declarations.status().message());
  size_t constant_bytes = 0;
  for (const ptx::Variable& variable : declarations->variables)
    if (variable.space == ptx::StateSpace::Constant) constant_bytes += variable.size;
  if (constant_bytes > kConstantBytes)
    return refuse(cudaErrorInvalidPtx, "the __constant__ variables take " + std::to_string(constant_bytes) +
                                           " bytes, and the limit is 65536; make some __device__");
  return std::make_shared<backend::Image>(
      backend::Image{std::move(ptx), std::move(gpu_ptx), std::move(home), debug, std::move(*declarations)});
}

Result<std::shared_ptr<Module>> load_module(Call& call, Context& context,
                                            const std::shared_ptr<backend::Image>& image) {
  HEDDLE_ASSIGN(auto loaded, context.backend->load(image));
  auto module = std::make_shared<Module>(Module{context, image, loaded});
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
  auto function = std::make_shared<Function>(Function{module, module->context, *declaration, kernel, attributes});
  call.runtime.functions.add(function, &module->context);
  return module->functions[declaration->name] = function;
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
  HEDDLE_ASSIGN(auto module, program_module(call, call.context(), *entry->second.program));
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
