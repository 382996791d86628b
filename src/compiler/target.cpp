#include "compiler/target.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

namespace heddle::compiler {
namespace {

struct Cpu {
  const char* triple;
  const char* name;
  const char* features;
};

Cpu cpu_for(Isa isa, bool has_later_avx512) {
  constexpr const char* kX86 = "x86_64-unknown-linux-gnu";
  constexpr const char* kLater = "-prefer-256-bit,+avx512vbmi,+avx512vbmi2,+avx512vnni,+avx512bitalg,+avx512vpopcntdq";
  switch (isa) {
    case Isa::Sse4: return {kX86, "x86-64-v2", ""};
    case Isa::Avx2: return {kX86, "x86-64-v3", ""};
    case Isa::Avx512: return {kX86, "x86-64-v4", has_later_avx512 ? kLater : "-prefer-256-bit"};
    case Isa::Neon: return {"aarch64-unknown-linux-gnu", "generic", "+neon"};
  }
  llvm_unreachable("every ISA has a CPU");
}

void register_back_end(Isa isa) {
  if (isa == Isa::Neon) {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
  } else {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
  }
}

template <class T>
void set_flag(const char* name, T value) {
  *static_cast<llvm::cl::opt<T>*>(llvm::cl::getRegisteredOptions()[name]) = value;
}

/// Three of LLVM's optimisations take far more than linear time, and gain little in the functions where that shows.
void limit_effort(const llvm::Module& module) {
  // The kernels of arithmetic, branches and loops in bench/compile_time.py are the ones to time.
  constexpr size_t kManyBlocks = 1500, kManyLoops = 150, kManyInstructions = 20'000;
  size_t blocks = 0;
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  for (const llvm::Function& function : module) {
    blocks += function.size();
    if (!function.empty()) llvm::FindFunctionBackedges(function, back_edges);
  }
  set_flag("disable-machine-licm", blocks > kManyBlocks || module.getInstructionCount() > kManyInstructions);
  set_flag("disable-machine-cse", blocks > kManyBlocks);
  set_flag("disable-lsr", back_edges.size() > kManyLoops);
}

/// Where it does not optimise, LLVM takes a short cut that is good only for scalars. Handlers are mostly vectors.
void choose_selector(const llvm::TargetMachine& target) {
  llvm::cl::boolOrDefault short_cut = target.Options.FunctionSections ? llvm::cl::BOU_FALSE : llvm::cl::BOU_UNSET;
  set_flag("fast-isel", short_cut);
  set_flag("global-isel", short_cut);
}

}  // namespace

Result<std::unique_ptr<llvm::TargetMachine>> create_target(const Options& options, Effort effort) {
  register_back_end(options.isa);
  // A server keeps one set of handlers for each `Isa`.
  Cpu cpu = cpu_for(options.isa, options.has_later_avx512 && effort != Effort::Handlers);
  llvm::Triple triple(cpu.triple);
  std::string problem;
  const llvm::Target* back_end = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!back_end) return Status::error(problem);
  auto level = effort == Effort::Full ? llvm::CodeGenOptLevel::Default : llvm::CodeGenOptLevel::None;
  llvm::TargetOptions settings;
  settings.FunctionSections = effort == Effort::Handlers;
  return std::unique_ptr<llvm::TargetMachine>(
      back_end->createTargetMachine(triple, cpu.name, cpu.features, settings, llvm::Reloc::PIC_, std::nullopt, level));
}

std::string generate_code(llvm::Module& module, llvm::TargetMachine& target, bool assembly) {
  limit_effort(module);
  choose_selector(target);
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  auto type = assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
  [[maybe_unused]] bool unsupported = target.addPassesToEmitFile(passes, stream, nullptr, type);
  assert(!unsupported && "both back ends write both kinds of file");
  passes.run(module);
  return std::string(bytes);
}

}  // namespace heddle::compiler
