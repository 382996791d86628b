#include "compiler/simd/schedule_simd.h"

namespace heddle::compiler {

Result<abi::KernelInfo> schedule_simd(llvm::Function&, const Options&, llvm::TargetMachine&) {
  return Status::error("the SIMD scheduler is not built yet");
}

}  // namespace heddle::compiler
