#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/DynamicLibrary.h>

#include "backend/cpu/engine/machine_code.h"
#include "compiler/command_line.h"
#include "compiler/compile.h"
#include "ptx/parser.h"
#include "runner.h"

namespace heddle::fuzz {

Status run_variant(const std::string& ptx, const Variant& variant, cpu::Grid grid) {
  compiler::Options options{.kernel = "fuzz", .block = variant.block, .debug = variant.unoptimised};
  HEDDLE_TRY(compiler::apply_flag("--isa=" + variant.isa, options));
  HEDDLE_TRY(compiler::apply_flag("--scheduler=" + variant.scheduler, options));
  HEDDLE_ASSIGN(ptx::Module module, ptx::parse(ptx));
  HEDDLE_ASSIGN(std::string bytes, compiler::compile_kernel(&module, options, {.product = compiler::Product::Object}));

  llvm::sys::DynamicLibrary::LoadLibraryPermanently(nullptr);
  auto object = llvm::cantFail(llvm::object::ObjectFile::createObjectFile(llvm::MemoryBufferRef(bytes, "fuzz")));
  llvm::SectionMemoryManager memory(nullptr, /*ReserveAlloc=*/true);  // Keeps constants within reach of the code.
  llvm::RuntimeDyld loader(memory, memory);
  loader.loadObject(*object);
  loader.resolveRelocations();
  if (loader.hasError()) return Status::error(loader.getErrorString().str());
  memory.finalizeMemory();

  cpu::MachineCode code{.name = "fuzz"};
  code.info = static_cast<const abi::KernelInfo*>(loader.getSymbolLocalAddress(abi::kInfoSymbol));
  bool simd = code.info->scheduler == abi::Scheduler::Simd;
  code.entry = loader.getSymbolLocalAddress(simd ? abi::kRunBlocksSymbol : abi::kRunThreadSymbol);
  return cpu::run_machine_code(code, grid);
}

}  // namespace heddle::fuzz
