#include "frontend/compile.h"

#include <clang/CodeGen/BackendUtil.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/device_image.h"
#include "frontend/check/instrument.h"
#include "frontend/device_code.h"
#include "frontend/device_link.h"
#include "frontend/registration.h"
#include "nvcc/relocatable_code.h"
#include "nvcc/toolkit.h"
#include "support/files.h"

namespace heddle::frontend {
namespace {

namespace fs = std::filesystem;
using nvcc::append;

void fail(PassOutput& output, const std::string& message) {
  output.succeeded = false;
  output.messages.push_back("heddle-nvcc: error: " + message + "\n");
}

/// One pass, up to its module. The process ends soon after, so the compiler and the module are never freed.
struct Pass {
  Pass(const Options& options, Side side, const std::string& source, const Arguments& more_flags) {
    ClangFlags flags = clang_flags(options, side, source);
    Arguments all = flags.language;
    append(all, prelude_flags(flags.language));
    append(all, flags.file);
    append(all, more_flags);
    Lessons lessons;
    size_t known = 0;
    do {
      known = lessons.size();
      output = {};
      compiler = create_clang(all, source, output.messages).release();
      if (compiler) translation = translate(*compiler, options, create_context(output), lessons);
    } while (!translation.module && lessons.size() > known);
    output.succeeded = translation.module != nullptr;
  }
  ~Pass() { llvm::BuryPointer(std::move(translation.module)); }

  PassOutput output;
  clang::CompilerInstance* compiler = nullptr;
  Translation translation;
};

std::string run_host_backend(Pass& pass, clang::BackendAction action) {
  llvm::SmallString<0> object;
  llvm::Module* module = pass.translation.module.get();
  clang::emitBackendOutput(*pass.compiler, pass.compiler->getCodeGenOpts(), module->getDataLayoutStr(), module, action,
                           pass.compiler->getVirtualFileSystemPtr(),
                           std::make_unique<llvm::raw_svector_ostream>(object));
  return std::string(object);
}

Result<std::string> finish_device_module(Translation& translation, const Options& options, const std::string& source,
                                         bool for_object) {
  HEDDLE_TRY(prepare_device_module(translation, options));
  if (for_object && options.relocatable)
    return make_relocatable_record(*translation.module, unit_identifier(options, source), image_flags(options));
  return compile_to_ptx(*translation.module, options, options.relocatable ? Externals::Allowed : Externals::Refused,
                        for_object ? Texts::AlsoForGpus : Texts::One);
}

PassOutput device_pass(const Options& options, const std::string& source, const Arguments& more_flags,
                       bool for_object) {
  Pass pass(options, Side::Device, source, more_flags);
  if (!pass.output.succeeded) return pass.output;
  Result<std::string> bytes = finish_device_module(pass.translation, options, source, for_object);
  finish_with(pass.output, bytes.ok() ? bytes : Status::error(source + ": " + bytes.status().message()));
  return pass.output;
}

/// The two passes may include different headers, so each writes a rule and the dependency file gets both.
class DeviceDependencies {
 public:
  explicit DeviceDependencies(Arguments host_flags) : flags_(std::move(host_flags)) {
    auto file_flag = std::ranges::find(flags_, "-MF");
    if (file_flag == flags_.end()) return;
    host_file_ = file_flag[1];
    device_file_ = file_flag[1] += ".device";
  }
  ~DeviceDependencies() {
    if (device_file_.empty()) return;
    Result<std::string> host = read_file(host_file_);
    Result<std::string> device = read_file(device_file_);
    std::ignore = llvm::sys::fs::remove(device_file_);
    if (host.ok() && device.ok() && *host != *device) (void)write_file_atomically(host_file_, *host + *device);
  }

  const Arguments& flags() const { return flags_; }

 private:
  Arguments flags_;
  std::string host_file_;
  std::string device_file_;
};

void keep_ptx(const Options& options, const std::string& source, const std::string& ptx, PassOutput& output) {
  Status status =
      write_file_atomically(options.keep_directory / fs::path(source).filename().replace_extension(".ptx"), ptx);
  if (!status.ok()) fail(output, status.message());
}

}  // namespace

PassOutput compile_ptx(const Options& options, const std::string& source, const std::string& output) {
  return device_pass(options, source, nvcc::dependency_flags(options, source, output), false);
}

/// Build systems link with the host compiler, which would leave the profiler out. It starts before any registration.
void start_profiler_on_load(llvm::Module& module) {
  constexpr int kPriority = 100;
  auto start = module.getOrInsertFunction("__heddle_start_profile", llvm::Type::getVoidTy(module.getContext()));
  llvm::appendToGlobalCtors(module, llvm::cast<llvm::Function>(start.getCallee()), kPriority);
}

PassOutput compile_object(const Options& options, const std::string& source, const std::string& output) {
  Arguments dependency_flags = nvcc::dependency_flags(options, source, output);
  DeviceDependencies device_dependencies(dependency_flags);
  ChildProcess child([&] { return device_pass(options, source, device_dependencies.flags(), true); });

  Pass host(options, Side::Host, source, dependency_flags);
  PassOutput& result = host.output;
  if (result.succeeded) {
    Status status = prepare_host_module(host.translation, options.relocatable ? unit_identifier(options, source) : "");
    if (!status.ok()) fail(result, source + ": " + status.message());
  }
  if (result.succeeded && options.tool == "profile") start_profiler_on_load(*host.translation.module);
  auto optimize = [&] { run_host_backend(host, clang::Backend_EmitNothing); };
  if (result.succeeded && options.tool == "check") {
    instrument_host_code(*host.translation.module, optimize);
  } else if (result.succeeded) {
    optimize();
  }

  PassOutput device = child.finish();
  for (const std::string& message : device.messages) {
    if (!llvm::is_contained(result.messages, message)) result.messages.push_back(message);
  }
  result.succeeded &= device.succeeded;
  if (!result.succeeded) return result;

  if (options.relocatable) {
    embed_in_section(*host.translation.module, nvcc::kRelocatableSection, device.bytes);
  } else {
    embed_image(*host.translation.module, make_image(device.bytes, image_flags(options)));
    if (options.keep) keep_ptx(options, source, device.bytes.substr(0, device.bytes.find('\0')), result);
  }
  host.compiler->getCodeGenOpts().DisableLLVMPasses = true;  // They have run.
  result.bytes = run_host_backend(host, clang::Backend_EmitObj);
  return result;
}

uint32_t image_flags(const Options& options) { return options.device_debug ? uint32_t{abi::kImageDebug} : 0; }

llvm::LLVMContext& create_context(PassOutput& output) {
  auto* context = new llvm::LLVMContext;
  auto handler = [](const llvm::DiagnosticInfo* diagnostic, void* destination) {
    if (diagnostic->getSeverity() != llvm::DS_Error) return;
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
    fail(*static_cast<PassOutput*>(destination), text);
  };
  context->setDiagnosticHandlerCallBack(handler, &output);
  return *context;
}

void finish_with(PassOutput& output, Result<std::string> bytes) {
  if (bytes.ok()) {
    output.bytes = std::move(*bytes);
  } else {
    fail(output, bytes.status().message());
  }
}

}  // namespace heddle::frontend
