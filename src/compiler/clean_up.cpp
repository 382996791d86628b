#include "compiler/clean_up.h"

#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Support/ErrorHandling.h>

#include <string>

namespace heddle::compiler {
namespace {

// `simplify-cond-branch` threads jumps, which can make a loop irreducible and lose a point of reconvergence.
const std::string kSimplifyCfg =
    "simplifycfg<no-simplify-cond-branch;keep-loops;no-switch-range-to-icmp;no-switch-to-lookup;no-hoist-common-insts;"
    "no-sink-common-insts>";

// The C interface takes the same text as `opt -passes`, and spares the build LLVM's heaviest header.
void run_on_functions(llvm::Module& module, const std::string& passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  std::string pipeline = "function(" + passes + ")";
  if (LLVMErrorRef error = LLVMRunPasses(reinterpret_cast<LLVMModuleRef>(&module), pipeline.c_str(), nullptr, options))
    llvm::reportFatalInternalError(LLVMGetErrorMessage(error));
  LLVMDisposePassBuilderOptions(options);
}

}  // namespace

void promote_registers(llvm::Module& module, const Options&) {
  run_on_functions(module, "unreachableblockelim,sroa<preserve-cfg>");
}

void clean_up(llvm::Module& module, const Options&) {
  run_on_functions(module, "sroa<preserve-cfg>,early-cse," + kSimplifyCfg + ",instcombine<no-verify-fixpoint>,adce," +
                               kSimplifyCfg + ",early-cse,instcombine<no-verify-fixpoint>");
}

}  // namespace heddle::compiler
