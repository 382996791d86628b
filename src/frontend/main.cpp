// The part of heddle-nvcc that needs clang and LLVM. nvcc/frontend_command.h has its command line. The actions:
//   object       a CUDA file to an object file, or with -cuda to its assembly
//   ptx, image   a CUDA file's device code to PTX, bare or as an image
//   preprocess   a CUDA file to its text, or with -M to its dependencies
//   link         the relocatable device code of object files and archives to an object file
//   nvvm         files of NVVM IR to PTX, for libNVVM
#include <llvm/Support/TargetSelect.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "frontend/compile.h"
#include "frontend/device_link.h"
#include "frontend/each_target.h"
#include "frontend/host_runtimes.h"
#include "frontend/nvvm_ir.h"
#include "image/image.h"
#include "nvcc/frontend_command.h"
#include "nvcc/host_toolchain.h"
#include "nvcc/output.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "support/files.h"
#include "support/hash.h"

namespace heddle::frontend {
namespace {

void initialize_targets() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

/// Deep templates and long expressions recurse far.
void enlarge_stack() {
  constexpr rlim_t kStackBytes = rlim_t{64} << 20;
  rlimit limit = {};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(kStackBytes, limit.rlim_max));
  setrlimit(RLIMIT_STACK, &limit);
}

PassOutput run_preprocessor(const Options& options, Side side, const std::string& source, const std::string& output,
                            const Arguments& more_flags = {}) {
  ClangFlags flags = clang_flags(options, side, source);
  Arguments all = flags.language;
  nvcc::append(all, {"-include", prelude_path()});
  nvcc::append(all, flags.file);
  nvcc::append(all, more_flags);
  PassOutput result;
  result.succeeded = preprocess(all, source, output, result.messages);
  return result;
}

/// All that the passes read. A target that fails here fails the compilation too, which says so.
Status print_cache_key(Options options, const std::string& source) {
  HEDDLE_ASSIGN(std::string library, read_file(nvcc::home() / "lib/heddle/devicelib.bc"));
  HEDDLE_TRY(nvcc::write_output("-", "// " + hash_bytes(library) + "\n"));
  run_preprocessor(options, Side::Host, source, "-", host_runtime_flags(options, source, options.output));
  for (const image::Target& target : options.targets) {
    options.target = target;
    run_preprocessor(options, Side::Device, source, "-");
  }
  return {};
}

PassOutput run_action(const std::string& action, const std::string& output, const Arguments& inputs,
                      const Options& options) {
  if (action == "link") return link_device_code(inputs, options);
  if (action == "nvvm") return compile_nvvm_ir(inputs, options);
  if (action == "object") return compile_object(options, inputs[0], output);
  if (action == "preprocess")
    return run_preprocessor(options, Side::Device, inputs[0],
                            options.phase == nvcc::Phase::Dependencies ? "/dev/null" : output,
                            nvcc::dependency_flags(options, inputs[0], output));
  PassOutput result = compile_ptx(options, inputs[0], output);
  if (!result.succeeded) return result;
  std::vector<image::Code> codes = codes_in(result);
  result.bytes =
      action == "ptx" ? codes[0].text : image::write_image({std::move(codes), nvcc::home(), options.device_debug});
  return result;
}

Status run(const Arguments& arguments) {
  auto [action, inputs, output, flags, wants_cache_key] = nvcc::FrontendCommand::parse(arguments);
  if (action.empty() && wants_cache_key) {  // A cache is finding out what kind of compiler this is.
    Arguments preprocessor = {nvcc::llvm_programs() / "clang"};
    if (access(preprocessor[0].c_str(), X_OK) != 0) preprocessor = {nvcc::find_on_path("cc").value_or("cc")};
    nvcc::append(preprocessor, arguments);
    return nvcc::replace_process(preprocessor[0], preprocessor);
  }
  if (action.empty() || (inputs.empty() && action != "link"))
    return Status::error("heddle-frontend is run by heddle-nvcc; `heddle-nvcc --dryrun` shows how");
  HEDDLE_ASSIGN(Options options, nvcc::parse_options(flags));
  HEDDLE_TRY(nvcc::require_host_compiler(options));
  initialize_targets();
  enlarge_stack();
  if (wants_cache_key && action != "link") return print_cache_key(options, inputs[0]);
  PassOutput result = run_action(action, output, inputs, options);
  for (const std::string& message : result.messages) std::fputs(message.c_str(), stderr);
  if (!result.succeeded) return Status::error("");
  return action == "preprocess" ? Status() : nvcc::write_output(output, result.bytes);
}

}  // namespace
}  // namespace heddle::frontend

int main(int argc, char** argv) {
  // Without running LLVM's destructors, which would take longer than some compilations.
  std::_Exit(heddle::nvcc::exit_status("heddle-nvcc", heddle::frontend::run({argv + 1, argv + argc})));
}
