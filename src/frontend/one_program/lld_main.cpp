// ld.lld, as a self-contained install holds it. See cmake/OneProgram.cmake.
#include <lld/Common/Driver.h>
#include <lld/Common/ErrorHandler.h>

LLD_HAS_DRIVER(elf)

// lld starts every back end that LLVM was built with, for link-time optimization. These keep them out of the file.
#define LEAVE_OUT(name)                                 \
  extern "C" void LLVMInitialize##name##TargetInfo() {} \
  extern "C" void LLVMInitialize##name##Target() {}     \
  extern "C" void LLVMInitialize##name##TargetMC() {}   \
  extern "C" void LLVMInitialize##name##AsmPrinter() {} \
  extern "C" void LLVMInitialize##name##AsmParser() {}
OTHER_TARGETS

int main(int argc, char** argv) {
  bool linked = lld::elf::link({argv, argv + argc}, llvm::outs(), llvm::errs(), /*exitEarly=*/true, false);
  lld::exitLld(linked ? 0 : 1);
}
