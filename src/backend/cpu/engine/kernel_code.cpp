// From a module's PTX to machine code for each kernel and block shape, made when a launch first needs it.
#include <map>
#include <mutex>

#include "backend/cpu/engine.h"
#include "backend/cpu/engine/tiers.h"
#include "support/demangle.h"
#include "support/hash.h"

namespace heddle::cpu {
namespace {

using Dimensions = std::array<uint32_t, 3>;

/// A program that sweeps over block shapes should not pay for a compilation each time.
constexpr size_t kSpecialisedShapes = 4;

Dimensions generic_shape(Dimensions block) {
  return block[1] == 1 && block[2] == 1 ? Dimensions{0, 1, 1} : Dimensions{0, 0, 0};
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
    return &variant->tiers->first_code();
  }

 private:
  struct Variant {
    Dimensions shape{};
    Status status;
    std::unique_ptr<Tiers> tiers;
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
    if (Status status = load(variant); !status.ok())
      variant.status =
          Status::error("kernel `" + short_function_name(symbol_) + "` cannot run on the CPU: " + status.message(),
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

  Result<std::shared_ptr<const CompilerInput>> input() {
    std::lock_guard lock(mutex_);
    if (input_) return input_;
    HEDDLE_ASSIGN(KernelCompiler compiler, KernelCompiler::find(home_));
    std::string hash = hash_bytes(ptx_);
    return input_ = std::make_shared<CompilerInput>(CompilerInput{compiler, std::move(ptx_), hash, debug_});
  }

 private:
  std::string ptx_;  ///< Until it goes into `input_`.
  std::filesystem::path home_;
  bool debug_;
  std::mutex mutex_;
  std::shared_ptr<const CompilerInput> input_;
  std::map<std::string, KernelCode> kernels_;
};

Status KernelCode::load(Variant& variant) {
  HEDDLE_ASSIGN(std::shared_ptr<const CompilerInput> input, module_.input());
  HEDDLE_ASSIGN(Recipe recipe, Recipe::create(input, symbol_, variant.shape, static_shared_bytes_));
  HEDDLE_ASSIGN(variant.tiers, Tiers::load(recipe));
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
