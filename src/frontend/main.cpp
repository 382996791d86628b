// heddle-frontend ACTION OUTPUT INPUT... -- NVCC_FLAG...
//
// The part of heddle-nvcc that needs clang and LLVM. The actions:
//   object       a CUDA file to an object file
//   ptx, image   a CUDA file's device code to PTX, bare or as an image
//   preprocess   a CUDA file to its text, or with -M to its dependencies
//   link         the relocatable device code of object files and archives to an object file
#include <llvm/Support/TargetSelect.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>

#include "frontend/compile.h"
#include "frontend/device_link.h"
#include "frontend/each_target.h"
#include "image/image.h"
#include "nvcc/output.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"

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

PassOutput run_preprocessor(const Options& options, const std::string& source, const std::string& output) {
  ClangFlags flags = clang_flags(options, Side::Device, source);
  Arguments all = flags.language;
  nvcc::append(all, {"-include", prelude_path()});
  nvcc::append(all, flags.file);
  nvcc::append(all, nvcc::dependency_flags(options, source, output));
  PassOutput result;
  result.succeeded =
      preprocess(all, source, options.phase == nvcc::Phase::Dependencies ? "/dev/null" : output, result.messages);
  return result;
}

PassOutput run_action(const std::string& action, const std::string& output, const Arguments& inputs,
                      const Options& options) {
  if (action == "link") return link_device_code(inputs, options);
  if (action == "object") return compile_object(options, inputs[0], output);
  if (action == "preprocess") return run_preprocessor(options, inputs[0], output);
  PassOutput result = compile_ptx(options, inputs[0], output);
  if (!result.succeeded) return result;
  std::vector<image::Code> codes = codes_in(result);
  result.bytes =
      action == "ptx" ? codes[0].text : image::write_image({std::move(codes), nvcc::home(), options.device_debug});
  return result;
}

Status run(const Arguments& arguments) {
  auto separator = std::ranges::find(arguments, "--");
  if (separator == arguments.end() || separator - arguments.begin() < (arguments[0] == "link" ? 2 : 3)) {
    return Status::error("heddle-frontend is run by heddle-nvcc; `heddle-nvcc --dryrun` shows how");
  }
  HEDDLE_ASSIGN(Options options, nvcc::parse_options({separator + 1, arguments.end()}));
  initialize_targets();
  enlarge_stack();
  const std::string& action = arguments[0];
  PassOutput result = run_action(action, arguments[1], {arguments.begin() + 2, separator}, options);
  for (const std::string& message : result.messages) std::fputs(message.c_str(), stderr);
  if (!result.succeeded) return Status::error("");
  return action == "preprocess" ? Status() : nvcc::write_output(arguments[1], result.bytes);
}

}  // namespace
}  // namespace heddle::frontend

int main(int argc, char** argv) {
  // Without running LLVM's destructors, which would take longer than some compilations.
  std::_Exit(heddle::nvcc::exit_status("heddle-nvcc", heddle::frontend::run({argv + 1, argv + argc})));
}
