#include "compiler/run_passes.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Support/ErrorHandling.h>

namespace heddle::compiler {

// The C interface spares the build LLVM's heaviest header.
void run_passes(llvm::Function& function, const std::string& pipeline, llvm::TargetMachine* target) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  if (LLVMErrorRef error = LLVMRunPassesOnFunction(reinterpret_cast<LLVMValueRef>(&function), pipeline.c_str(),
                                                   reinterpret_cast<LLVMTargetMachineRef>(target), options))
    llvm::reportFatalInternalError(LLVMGetErrorMessage(error));
  LLVMDisposePassBuilderOptions(options);
}

}  // namespace heddle::compiler
