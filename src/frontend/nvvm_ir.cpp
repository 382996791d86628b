// NVVM IR is an old LLVM's, which LLVM upgrades as it reads.
#include "frontend/nvvm_ir.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/IPO/Internalize.h>

#include "frontend/compile.h"
#include "frontend/device_code.h"
#include "support/files.h"

namespace heddle::frontend {
namespace {

using namespace llvm;

constexpr unsigned kConstantSpace = 4;

Result<std::unique_ptr<Module>> read_module(const std::string& file, LLVMContext& context) {
  HEDDLE_ASSIGN(std::string bytes, read_file(file));
  std::string name = std::filesystem::path(file).stem(), faults;
  name.erase(0, name.find('-') + 1);
  raw_string_ostream stream(faults);
  SMDiagnostic diagnostic;
  std::unique_ptr<Module> module = parseIR(MemoryBufferRef(bytes, name), diagnostic, context);
  if (!module) diagnostic.print(nullptr, stream, false, false);
  if (!module || verifyModule(*module, &stream)) return Status::error(module ? name + ": " + faults : faults);
  Triple triple("nvptx64-nvidia-cuda");
  module->setTargetTriple(triple);
  module->setDataLayout(triple.computeDataLayout());
  return module;
}

void hide_linked_symbols(Module& module, const StringSet<>& linked) {
  internalizeModule(module, [&](const GlobalValue& symbol) { return !linked.contains(symbol.getName()); });
}

Result<std::string> compile(Arguments files, const Options& options, LLVMContext& context) {
  auto is_eager = [](const std::string& file) { return !file.ends_with(".lazy"); };
  std::ranges::partition(files, is_eager);
  Translation translation;
  for (const std::string& file : files) {
    HEDDLE_ASSIGN(std::unique_ptr<Module> module, read_module(file, context));
    if (!translation.module) {
      translation.module = std::move(module);
    } else if (is_eager(file) ? Linker::linkModules(*translation.module, std::move(module))
                              : Linker::linkModules(*translation.module, std::move(module), Linker::LinkOnlyNeeded,
                                                    hide_linked_symbols)) {
      return Status::error("the modules cannot be linked");
    }
  }
  for (GlobalVariable& variable : translation.module->globals())
    if (variable.getAddressSpace() == kConstantSpace) translation.constant.push_back(variable.getName().str());
  HEDDLE_TRY(prepare_device_module(translation, options));
  return compile_to_ptx(*translation.module, options, Externals::Allowed, Texts::One);
}

}  // namespace

PassOutput compile_nvvm_ir(const Arguments& files, const Options& options) {
  PassOutput output = {.succeeded = true};
  finish_with(output, compile(files, options, create_context(output)));
  return output;
}

}  // namespace heddle::frontend
