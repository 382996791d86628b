#include "lowering.h"

#include <gtest/gtest.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "compiler/lower/lower.h"

namespace heddle {

Status lower_and_verify(const ptx::Module& module, const std::string& kernel) {
  llvm::LLVMContext context;
  HEDDLE_ASSIGN(auto lowered, compiler::lower_kernel(module, {.kernel = kernel}, context));
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  EXPECT_FALSE(llvm::verifyModule(*lowered, &stream)) << faults;
  return {};
}

}  // namespace heddle
