#include "in_process.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/DynamicLibrary.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include "backend/cpu/engine/machine_code.h"
#include "compiler/command_line.h"
#include "compiler/compile.h"
#include "compiler/target.h"
#include "ptx/parser.h"

namespace heddle::fuzz {
namespace {

using compiler::Isa;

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

/// On a CPU without AVX-512, what the scheduler makes for it is still checked, as AVX2 code.
Result<std::string> compile_for_this_cpu(const ptx::Module& source, compiler::Options options) {
  if (options.isa != Isa::Avx512 || *cpu::vector_isa_name() == "avx512")
    return compiler::compile_kernel(&source, options, {.product = compiler::Product::Object});
  HEDDLE_ASSIGN(std::string text, compiler::compile_kernel(&source, options, {.product = compiler::Product::Llvm}));
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(text, problem, context);
  for (const char* name : {"llvm.x86.avx512.vpermi2var.d.512", "llvm.x86.avx512.permvar.si.512"})
    expand_permutations(*module, name);
  options.isa = Isa::Avx2;
  HEDDLE_ASSIGN(auto target, compiler::create_target(options));
  return compiler::generate_code(*module, *target, false);
}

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
  HEDDLE_ASSIGN(std::string bytes, compile_for_this_cpu(module, options));

  llvm::sys::DynamicLibrary::LoadLibraryPermanently(nullptr);
  auto object = llvm::cantFail(llvm::object::ObjectFile::createObjectFile(llvm::MemoryBufferRef(bytes, "fuzz")));
  llvm::SectionMemoryManager memory(nullptr, /*ReserveAlloc=*/true);  // Keeps constants within reach of the code.
  llvm::RuntimeDyld loader(memory, memory);
  loader.loadObject(*object);
  loader.resolveRelocations();
  if (loader.hasError()) return Status::error(loader.getErrorString().str());
  memory.finalizeMemory();

  cpu::MachineCode code{.name = kernel.name, .static_shared_bytes = static_cast<uint32_t>(kernel.static_shared_bytes)};
  code.info = static_cast<const abi::KernelInfo*>(loader.getSymbolLocalAddress(abi::kInfoSymbol));
  bool simd = code.info->scheduler == abi::Scheduler::Simd;
  code.entry = loader.getSymbolLocalAddress(simd ? abi::kRunBlocksSymbol : abi::kRunThreadSymbol);
  return cpu::run_machine_code(code, grid);
}

}  // namespace heddle::fuzz
