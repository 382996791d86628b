#include "frontend/compile.h"

#include <clang/CodeGen/BackendUtil.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <set>

#include "frontend/check/instrument.h"
#include "frontend/each_target.h"
#include "frontend/host_constants.h"
#include "frontend/host_runtimes.h"
#include "frontend/precompiled_headers.h"
#include "frontend/registration.h"
#include "frontend/symbol_names.h"
#include "image/image.h"
#include "image/relocatable.h"
#include "nvcc/output.h"
#include "nvcc/targets.h"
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
    Arguments prelude = prelude_flags(flags.language);
    // Code that is loaded by name must show its headers' static variables, which only their text does.
    bool is_linked = options.phase != nvcc::Phase::Ptx && options.phase != nvcc::Phase::Image;
    std::optional<PrecompiledHeaders> headers;
    if (is_linked && !llvm::is_contained(more_flags, "-include"))
      headers = precompiled_headers(options, flags, prelude, source);
    if (headers) {
      append(headers->flags, more_flags);
      Lessons lessons = parse(options, source, headers->flags, headers->bytes);
      if (output.succeeded || !compiler || !compiler->hasSourceManager() ||
          !lessons.bear_on_precompiled_code(compiler->getSourceManager()))
        return;
    }
    Arguments all = flags.language;
    for (const Arguments& part : {prelude, flags.file, more_flags}) append(all, part);
    parse(options, source, all, 0);
  }

  Lessons parse(const Options& options, const std::string& source, const Arguments& flags, unsigned skipped) {
    Lessons lessons;
    size_t known = 0;
    do {
      known = lessons.size();
      output = {};
      compiler = create_clang(flags, source, output.messages).release();
      if (compiler) translation = translate(*compiler, options, create_context(output), lessons, skipped);
    } while (!translation.module && lessons.size() > known);
    output.succeeded = translation.module != nullptr;
    return lessons;
  }
  ~Pass() { llvm::BuryPointer(std::move(translation.module)); }

  PassOutput output;
  clang::CompilerInstance* compiler = nullptr;
  Translation translation;
};

std::string run_host_backend(Pass& pass, clang::BackendAction action) {
  llvm::SmallString<0> object;
  llvm::Module* module = pass.translation.module.get();
  pass.compiler->getCodeGenOpts().PassBuilderCallbacks.emplace_back(fold_long_logarithms);
  clang::emitBackendOutput(*pass.compiler, pass.compiler->getCodeGenOpts(), module->getDataLayoutStr(), module, action,
                           pass.compiler->getVirtualFileSystemPtr(),
                           std::make_unique<llvm::raw_svector_ostream>(object));
  return std::string(object);
}

Result<std::string> finish_device_module(Translation& translation, const Options& options, bool for_object) {
  HEDDLE_TRY(prepare_device_module(translation, options));
  use_ptx_names(*translation.module);
  image::Code code{options.target};
  if (for_object && options.relocatable) {
    llvm::raw_string_ostream stream(code.text);
    llvm::WriteBitcodeToFile(*translation.module, stream);
  } else {
    HEDDLE_ASSIGN(code, compile_to_code(*translation.module, options,
                                        options.relocatable ? Externals::Allowed : Externals::Refused,
                                        for_object ? Texts::AlsoForGpus : Texts::One));
  }
  return image::write_codes({code});
}

/// The passes may include different headers, so each writes a rule and the dependency file gets them all.
class Dependencies {
 public:
  Dependencies(const Options& options, const std::string& source, const std::string& output)
      : flags_(nvcc::dependency_flags(options, source, output)) {
    auto file_flag = std::ranges::find(flags_, "-MF");
    if (file_flag == flags_.end()) return;
    file_ = file_flag[1];
    Result<TemporaryDirectory> folder = TemporaryDirectory::create();
    if (folder.ok()) folder_.emplace(std::move(*folder));
  }

  Arguments flags_for(const std::string& pass) const {
    Arguments flags = flags_;
    if (folder_) std::ranges::find(flags, "-MF")[1] = folder_->path() / pass;
    return flags;
  }

  void write(PassOutput& output) const {
    if (!folder_ || !output.succeeded) return;
    std::string rules;
    std::error_code error;
    for (const fs::path& part : std::set<fs::path>(fs::directory_iterator(folder_->path(), error), {}))
      if (Result<std::string> rule = read_file(part); rule.ok() && rules.find(*rule) == std::string::npos)
        rules += *rule;
    if (Status status = nvcc::write_output(file_, rules); !status.ok()) fail(output, status.message());
  }

 private:
  Arguments flags_;
  std::string file_;
  std::optional<TemporaryDirectory> folder_;
};

PassOutput device_passes(const Options& all, const std::string& source, const Dependencies& dependencies,
                         bool for_object) {
  return for_each_target(all, [&](const Options& options) {
    Pass pass(options, Side::Device, source, dependencies.flags_for(options.target.name()));
    if (!pass.output.succeeded) return pass.output;
    Result<std::string> bytes = finish_device_module(pass.translation, options, for_object);
    finish_with(pass.output, bytes.ok() ? bytes : Status::error(source + ": " + bytes.status().message()));
    return pass.output;
  });
}

/// Host code is already compiled, so the host compiler is left only to assemble it.
std::string as_host_source(Pass& host) {
  host.compiler->getCodeGenOpts().DisableIntegratedAS = true;
  host.compiler->getCodeGenOpts().Addrsig = false;
  return "__asm__(R\"heddle_assembly(\n.pushsection .text\n" + run_host_backend(host, clang::Backend_EmitAssembly) +
         ".popsection\n)heddle_assembly\");\n";
}

}  // namespace

PassOutput compile_ptx(const Options& options, const std::string& source, const std::string& output) {
  Dependencies dependencies(options, source, output);
  PassOutput result = device_passes(options, source, dependencies, false);
  dependencies.write(result);
  return result;
}

/// Build systems link with the host compiler, which would leave the profiler out. It starts before any registration.
void start_profiler_on_load(llvm::Module& module) {
  constexpr int kPriority = 100;
  auto start = module.getOrInsertFunction("__heddle_start_profile", llvm::Type::getVoidTy(module.getContext()));
  llvm::appendToGlobalCtors(module, llvm::cast<llvm::Function>(start.getCallee()), kPriority);
}

PassOutput compile_object(const Options& options, const std::string& source, const std::string& output) {
  Dependencies dependencies(options, source, output);
  ChildProcess child([&] { return device_passes(options, source, dependencies, true); });

  Options host_options = options;
  host_options.target = nvcc::cpu_target(options);
  Arguments host_flags = host_runtime_flags(options, source, output);
  append(host_flags, dependencies.flags_for("host"));
  Pass host(host_options, Side::Host, source, host_flags);
  PassOutput& result = host.output;
  if (result.succeeded) {
    if (options.uses_openmp()) call_gnu_openmp(*host.translation.module);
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

  call_gnu_instrumentation(*host.translation.module);
  dependencies.write(result);
  std::vector<image::Code> codes = codes_in(device);
  if (options.relocatable) {
    embed_in_section(*host.translation.module, image::kRelocatableSection,
                     image::write_unit({unit_identifier(options, source), std::move(codes), options.device_debug}));
  } else {
    embed_image(*host.translation.module, image::write_image({std::move(codes), nvcc::home(), options.device_debug}));
  }
  host.compiler->getCodeGenOpts().DisableLLVMPasses = true;  // They have run.
  result.bytes =
      options.phase == nvcc::Phase::HostSource ? as_host_source(host) : run_host_backend(host, clang::Backend_EmitObj);
  return result;
}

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
