#include "in_process.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

#include "backend/cpu/engine/kernel_cache.h"
#include "backend/cpu/engine/machine_code.h"
#include "compiler/command_line.h"
#include "compiler/compile.h"
#include "compiler/link/link.h"
#include "compiler/target.h"
#include "ptx/parser.h"

namespace heddle::fuzz {
namespace {

using compiler::Isa;
using compiler::Tier;

/// `vpermd` and `vpermi2d` are the only AVX-512 instructions that the SIMD scheduler names.
void expand_permutations(llvm::Module& module, const char* name) {
  llvm::Function* permute = module.getFunction(name);
  if (!permute) return;
  for (llvm::User* user : llvm::make_early_inc_range(permute->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    llvm::IRBuilder<> builder(call);
    llvm::Value* table = call->getArgOperand(0);
    table = llvm::concatenateVectors(builder, {table, call->arg_size() > 2 ? call->getArgOperand(2) : table});
    llvm::Value* indices = builder.CreateAnd(call->getArgOperand(1), 31);
    llvm::Value* result = indices;
    for (uint64_t lane = 0; lane < 16; ++lane)
      result = builder.CreateInsertElement(
          result, builder.CreateExtractElement(table, builder.CreateExtractElement(indices, lane)), lane);
    call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
}

/// On a CPU without AVX-512, what the scheduler makes for it is still checked, as tuned AVX2 code.
Result<std::string> compile_for_this_cpu(const ptx::Module& source, compiler::Options options) {
  if (options.isa != Isa::Avx512 || *cpu::vector_isa_name() == "avx512")
    return compiler::compile_kernel(&source, options);
  options.tier = Tier::Tuned;
  HEDDLE_ASSIGN(std::string text, compiler::compile_kernel(&source, options, {.product = compiler::Product::Llvm}));
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(text, problem, context);
  for (const char* name : {"llvm.x86.avx512.vpermi2var.d.512", "llvm.x86.avx512.permvar.si.512"})
    expand_permutations(*module, name);
  HEDDLE_ASSIGN(auto target, compiler::create_target({.isa = Isa::Avx2}, compiler::Effort::Full));
  return compiler::link_shared_object(compiler::ObjectCode::read(compiler::generate_code(*module, *target, false)));
}

Result<cpu::KernelLibrary> compile_and_load(const ptx::Module& source, const compiler::Options& options) {
  HEDDLE_ASSIGN(std::string object, compile_for_this_cpu(source, options));
  return cpu::CacheEntry{object}.load(false);
}

/// Hands over at a trip of some loop that the kernel's fingerprint picks, and for good after two batches.
class EarlyTuner final : public cpu::Tuner {
 public:
  EarlyTuner(const ptx::Module& source, const compiler::Options& options, const cpu::MachineCode& quick)
      : source_(source), options_(options), quick_(quick) {}

  bool spend(int64_t) override { return ++batches_ >= 2; }

  const cpu::MachineCode* tuned_code(bool) override {
    std::lock_guard lock(mutex_);
    if (batches_ < 2) return nullptr;
    if (!tuned_.info) load(tuned_, std::nullopt);
    return &tuned_;
  }

  abi::Resume at_loop(uint32_t loop, Stay&) override {
    std::lock_guard lock(mutex_);
    uint64_t fingerprint = quick_.quick->fingerprint;
    if (trips_++ == fingerprint % (fingerprint >> 63 ? 8 : 128)) load(resumed_, {{fingerprint, loop_ = loop}});
    return loop == loop_ ? resumed_.resume : nullptr;
  }

 private:
  void load(cpu::MachineCode& code, std::optional<compiler::ResumePoint> point) {
    options_.tier = Tier::Tuned;
    options_.resume = point;
    Result<cpu::KernelLibrary> library = compile_and_load(source_, options_);
    if (!library.ok()) llvm::reportFatalInternalError(library.status().message().c_str());
    code.find_symbols([&](const char* name) { return library->symbol(name); });
    libraries_.push_back(std::move(*library));
  }

  const ptx::Module& source_;
  compiler::Options options_;
  const cpu::MachineCode& quick_;
  std::mutex mutex_;
  std::vector<cpu::KernelLibrary> libraries_;
  cpu::MachineCode tuned_, resumed_;
  std::atomic<unsigned> batches_ = 0;
  uint64_t trips_ = 0;
  uint32_t loop_ = 0;
};

}  // namespace

std::vector<std::string> runnable_isas() {
  std::string best = *cpu::vector_isa_name();
  if (best == "neon" || best == "sse4") return {best};
  return {best, best == "avx2" ? "avx512" : "avx2", "sse4"};
}

Status run_variant(const std::string& ptx, const Variant& variant, cpu::Grid grid) {
  HEDDLE_ASSIGN(ptx::Module module, ptx::parse(ptx));
  return run_in_process(module, *module.find_kernel("fuzz"), variant, grid);
}

Status run_in_process(const ptx::Module& module, const ptx::Function& kernel, const Variant& variant,
                      const cpu::Grid& grid) {
  compiler::Options options{.kernel = kernel.name, .block = variant.block, .debug = variant.unoptimised};
  HEDDLE_TRY(compiler::apply_flag("--isa=" + variant.isa, options));
  HEDDLE_TRY(compiler::apply_flag("--scheduler=" + variant.scheduler, options));
  options.tier = variant.tier == "tuned" ? Tier::Tuned : Tier::Quick;
  HEDDLE_ASSIGN(cpu::KernelLibrary library, compile_and_load(module, options));
  cpu::MachineCode code{.name = kernel.name, .static_shared_bytes = static_cast<uint32_t>(kernel.static_shared_bytes)};
  code.find_symbols([&](const char* name) { return library.symbol(name); });
  EarlyTuner tuner(module, options, code);
  if (variant.tier == "mixed" && code.quick) code.tuner = &tuner;
  return cpu::run_machine_code(code, grid);
}

}  // namespace heddle::fuzz
