#include "compiler/run_passes.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Support/ErrorHandling.h>

namespace heddle::compiler {
namespace {

// The C interface spares the build LLVM's heaviest header.
template <typename Unit>
void run_on(Unit unit, auto runner, const std::string& pipeline, llvm::TargetMachine* target) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  if (LLVMErrorRef error = runner(unit, pipeline.c_str(), reinterpret_cast<LLVMTargetMachineRef>(target), options))
    llvm::reportFatalInternalError(LLVMGetErrorMessage(error));
  LLVMDisposePassBuilderOptions(options);
}

}  // namespace

void run_passes(llvm::Function& function, const std::string& pipeline, llvm::TargetMachine* target) {
  run_on(reinterpret_cast<LLVMValueRef>(&function), LLVMRunPassesOnFunction, pipeline, target);
}

void run_passes(llvm::Module& module, const std::string& pipeline, llvm::TargetMachine* target) {
  run_on(reinterpret_cast<LLVMModuleRef>(&module), LLVMRunPasses, pipeline, target);
}

}  // namespace heddle::compiler
