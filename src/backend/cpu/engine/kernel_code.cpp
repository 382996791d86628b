// From a module's PTX to machine code for each kernel and block shape, made when a launch first needs it.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "backend/cpu/engine.h"
#include "backend/cpu/engine/kernel_cache.h"
#include "backend/cpu/engine/kernel_compiler.h"
#include "backend/cpu/engine/machine_code.h"
#include "support/demangle.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::cpu {
namespace {

using Dimensions = std::array<uint32_t, 3>;

/// A program that sweeps over block shapes should not pay for a compilation each time.
constexpr size_t kSpecialisedShapes = 4;

Dimensions generic_shape(Dimensions block) {
  return block[1] == 1 && block[2] == 1 ? Dimensions{0, 1, 1} : Dimensions{0, 0, 0};
}

bool logs_kernels() {
  const char* topics = std::getenv("HEDDLE_LOG");
  return topics && ("," + std::string(topics) + ",").find(",kernels,") != std::string::npos;
}

void log_kernel(const MachineCode& code, Dimensions shape, bool was_cached) {
  std::string block;
  for (uint32_t size : shape) block += (block.empty() ? "" : "x") + (size ? std::to_string(size) : "*");
  std::string scheduler =
      code.info->scheduler == abi::Scheduler::Simd ? "simd" : std::string("coroutine (") + code.info->reason + ")";
  std::fprintf(stderr, "heddle: kernel `%s`, block %s: %s, %s, %s\n", code.name.c_str(), block.c_str(),
               scheduler.c_str(), vector_isa_name()->c_str(), was_cached ? "cached" : "compiled");
}

}  // namespace

class KernelCode {
 public:
  KernelCode(ModuleCode& module, std::string symbol, uint32_t static_shared_bytes)
      : module_(module), symbol_(std::move(symbol)), static_shared_bytes_(static_shared_bytes) {}

  Result<const MachineCode*> code_for(Dimensions block) {
    const Variant* variant = find(block);
    if (!variant) variant = &add(block);
    if (!variant->status.ok()) return variant->status;
    return &variant->code;
  }

 private:
  struct Variant {
    Dimensions shape{};
    Status status;
    KernelLibrary library;
    MachineCode code;
  };

  const Variant* find(Dimensions block) const {
    size_t count = count_.load(std::memory_order_acquire);
    for (size_t i = 0; i < count; ++i)
      if (variants_[i]->shape == (i < kSpecialisedShapes ? block : generic_shape(block))) return variants_[i].get();
    return nullptr;
  }

  const Variant& add(Dimensions block) {
    std::lock_guard lock(mutex_);
    if (const Variant* known = find(block)) return *known;
    Variant& variant = *(variants_[count_] = std::make_unique<Variant>());
    variant.shape = count_ < kSpecialisedShapes ? block : generic_shape(block);
    variant.code.name = short_function_name(symbol_);
    variant.code.static_shared_bytes = static_shared_bytes_;
    if (Status status = load(variant); !status.ok())
      variant.status = Status::error("kernel `" + variant.code.name + "` cannot run on the CPU: " + status.message(),
                                     static_cast<int>(Fault::Compile));
    ++count_;
    return variant;
  }

  Status load(Variant& variant);

  ModuleCode& module_;
  std::string symbol_;
  uint32_t static_shared_bytes_;
  std::mutex mutex_;  ///< Held to add a variant. Launches read the first `count_` without it.
  std::array<std::unique_ptr<Variant>, kSpecialisedShapes + 2> variants_;
  std::atomic<size_t> count_ = 0;
};

class ModuleCode {
 public:
  ModuleCode(std::string ptx, std::filesystem::path home, bool debug)
      : ptx_(std::move(ptx)), home_(std::move(home)), debug_(debug) {}

  KernelCode& kernel(std::string_view symbol, uint32_t static_shared_bytes) {
    std::lock_guard lock(mutex_);
    return kernels_.try_emplace(std::string(symbol), *this, std::string(symbol), static_shared_bytes).first->second;
  }

  Result<KernelLibrary> load(const std::string& symbol, Dimensions shape) {
    HEDDLE_TRY(find_compiler());
    HEDDLE_ASSIGN(std::vector<std::string> command, compiler_arguments(symbol, shape, debug_));
    Hasher key;
    key.add(ptx_hash_).add(compiler_->build);
    for (const std::string& argument : command) key.add(argument);
    command.insert(command.begin(), compiler_->program);

    std::filesystem::path folder = cache_directory();
    KernelCache cache(folder.empty() ? folder : folder / "kernels");
    return cache.load(key.finish(), debug_, [&] { return run_filter(command, ptx_); });
  }

 private:
  Status find_compiler() {
    std::lock_guard lock(mutex_);
    if (compiler_) return {};
    HEDDLE_ASSIGN(compiler_, KernelCompiler::find(home_));
    ptx_hash_ = hash_bytes(ptx_);
    return {};
  }

  std::string ptx_;
  std::filesystem::path home_;
  bool debug_;
  std::mutex mutex_;
  std::optional<KernelCompiler> compiler_;
  std::string ptx_hash_;
  std::map<std::string, KernelCode> kernels_;
};

Status KernelCode::load(Variant& variant) {
  HEDDLE_ASSIGN(variant.library, module_.load(symbol_, variant.shape));
  MachineCode& code = variant.code;
  code.info = static_cast<const abi::KernelInfo*>(variant.library.symbol(abi::kInfoSymbol));
  assert(code.info && code.info->abi_version == abi::kKernelAbiVersion && "the compiler refuses other versions");
  bool simd = code.info->scheduler == abi::Scheduler::Simd;
  code.entry = variant.library.symbol(simd ? abi::kRunBlocksSymbol : abi::kRunThreadSymbol);
  if (logs_kernels()) log_kernel(code, variant.shape, variant.library.was_cached);
  return {};
}

std::shared_ptr<ModuleCode> load_code(std::string ptx, std::filesystem::path home, bool debug) {
  return std::make_shared<ModuleCode>(std::move(ptx), std::move(home), debug);
}

KernelCode& kernel_code(ModuleCode& module, std::string_view kernel, uint32_t static_shared_bytes) {
  return module.kernel(kernel, static_shared_bytes);
}

Status prepare(KernelCode& kernel, std::array<uint32_t, 3> block) { return kernel.code_for(block).status(); }

Status run_grid(const Grid& grid) {
  HEDDLE_ASSIGN(const MachineCode* code, grid.kernel->code_for(grid.block));
  return run_machine_code(*code, grid);
}

}  // namespace heddle::cpu
