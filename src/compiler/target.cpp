#include "compiler/target.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <unistd.h>

#include "os/filter.h"
#include "os/process.h"

namespace heddle::compiler {
namespace {

struct Cpu {
  const char* triple;
  const char* name;
  const char* features;
};

Cpu cpu_for(Isa isa) {
  constexpr const char* kX86 = "x86_64-unknown-linux-gnu";
  switch (isa) {
    case Isa::Sse4: return {kX86, "x86-64-v2", ""};
    case Isa::Avx2: return {kX86, "x86-64-v3", ""};
    case Isa::Avx512: return {kX86, "x86-64-v4", "-prefer-256-bit"};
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

/// Two of LLVM's optimisations take far more than linear time, and gain little in the functions where that shows.
void limit_effort(const llvm::Module& module) {
  // The kernels of divergent branches and loops in bench/compile_time.py are the ones to time.
  constexpr size_t kManyBlocks = 1500, kManyLoops = 150;
  size_t blocks = 0;
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  for (const llvm::Function& function : module) {
    blocks += function.size();
    if (!function.empty()) llvm::FindFunctionBackedges(function, back_edges);
  }
  auto set = [](const char* flag, bool value) {
    *static_cast<llvm::cl::opt<bool>*>(llvm::cl::getRegisteredOptions()[flag]) = value;
  };
  set("disable-machine-licm", blocks > kManyBlocks);
  set("disable-lsr", back_edges.size() > kManyLoops);
}

Result<std::string> find_linker() {
  if (access(HEDDLE_LLD, X_OK) == 0) return std::string(HEDDLE_LLD);
  for (const char* name : {"ld.lld-22", "ld.lld"})
    if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name)) return *path;
  return Status::error("the linker `ld.lld` is not on PATH; install lld");
}

}  // namespace

Result<std::unique_ptr<llvm::TargetMachine>> create_target(const Options& options) {
  register_back_end(options.isa);
  Cpu cpu = cpu_for(options.isa);
  llvm::Triple triple(cpu.triple);
  std::string problem;
  const llvm::Target* back_end = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!back_end) return Status::error(problem);
  auto level = options.debug ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Default;
  return std::unique_ptr<llvm::TargetMachine>(
      back_end->createTargetMachine(triple, cpu.name, cpu.features, {}, llvm::Reloc::PIC_, std::nullopt, level));
}

std::string generate_code(llvm::Module& module, llvm::TargetMachine& target, bool assembly) {
  limit_effort(module);
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  auto type = assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
  [[maybe_unused]] bool unsupported = target.addPassesToEmitFile(passes, stream, nullptr, type);
  assert(!unsupported && "both back ends write both kinds of file");
  passes.run(module);
  return std::string(bytes);
}

Result<std::string> link_shared_object(std::string_view object) {
  HEDDLE_ASSIGN(std::string linker, find_linker());
  return run_filter({linker, "-shared", "-Bsymbolic", "--eh-frame-hdr", "--threads=1", "-z", "noexecstack", "-o", "-",
                     os::descriptor_path(0)},
                    object);
}

}  // namespace heddle::compiler
