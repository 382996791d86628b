// heddle-opt: shows what the kernel compiler makes of a kernel.
#include <cstdio>

#include "compiler/command_line.h"
#include "compiler/compile.h"
#include "os/heap.h"
#include "ptx/parser.h"
#include "support/demangle.h"
#include "support/files.h"

namespace heddle::compiler {
namespace {

constexpr char kUsage[] = R"(usage: heddle-opt [FLAG...] FILE

FILE holds PTX, or thread IR if its name ends in .ll; `-` is PTX on standard input.

  --kernel=NAME       the kernel to compile, mangled or not (default: each in turn)
  --isa=ISA           sse4, avx2, avx512 or neon (default: avx2)
  --later-avx512      with avx512, also use what Ice Lake and Zen 4 added
  --block=X[,Y[,Z]]   the block shape to specialise on; 0 leaves a dimension open
  --scheduler=KIND    auto, simd or coroutine (default: auto)
  --tier=TIER         tuned, quick or first (default: tuned)
  --debug             compile as for a program built with -G
  --check, --profile  send the events of the checker, or of the profiler
  --abi=VERSION       compile for the runtime of an earlier release
  --stop-after=PASS   print the IR after lower, promote-registers, inline-calls,
                      fold-block-shape, clean-up, mark-polling-loops,
                      keep-abreast, guard-local-arrays, guard-alignment,
                      schedule, tune-sweeps or cut-long-blocks
  --emit-llvm         print the IR that goes to code generation (default)
  --emit-asm          print assembly
  --emit-nothing      compile and link, and print nothing
  --time-passes       print each pass's CPU time on standard error
)";

Status print_compiled(const Source& source, const Options& options, const Request& request) {
  HEDDLE_ASSIGN(std::string text, compile_kernel(source, options, request));
  if (request.product != Product::SharedObject) std::fwrite(text.data(), 1, text.size(), stdout);
  return {};
}

Status compile_file(const std::string& path, const Options& options, const Request& request) {
  HEDDLE_ASSIGN(std::string text, read_file(path == "-" ? "/dev/stdin" : path));
  if (path.ends_with(".ll")) return print_compiled(ThreadIrText{text}, options, request);

  HEDDLE_ASSIGN(ptx::Module module, ptx::parse(text));
  bool found = false;
  for (const ptx::Function& function : module.functions) {
    if (!function.is_kernel || !function.is_defined) continue;
    if (!options.kernel.empty() && options.kernel != function.name &&
        options.kernel != short_function_name(function.name))
      continue;
    found = true;
    Options exact = options;
    exact.kernel = function.name;
    std::printf("%s kernel %s\n", request.product == Product::Assembly ? "#" : ";", function.name.c_str());
    HEDDLE_TRY(print_compiled(&module, exact, request));
  }
  if (found) return {};
  return Status::error("there is no kernel" + (options.kernel.empty() ? "" : " `" + options.kernel + "`"));
}

Status run(std::span<char*> arguments) {
  Options options;
  Request request{.product = Product::Llvm, .verify_each = true};
  std::string path;
  for (std::string_view argument : arguments) {
    if (argument == "--help" || argument == "-h") {
      std::fputs(kUsage, stdout);
      return {};
    }
    if (auto pass = flag_value(argument, "--stop-after="))
      request.stop_after = *pass;
    else if (argument == "--emit-llvm")
      request.product = Product::Llvm;
    else if (argument == "--emit-asm")
      request.product = Product::Assembly;
    else if (argument == "--emit-nothing")
      request.product = Product::SharedObject, request.verify_each = false;
    else if (argument == "--time-passes")
      request.time_passes = true;
    else if (argument.starts_with("--"))
      HEDDLE_TRY(apply_flag(argument, options));
    else if (path.empty())
      path = argument;
    else
      return Status::error("give one file, not both `" + path + "` and `" + std::string(argument) + "`");
  }
  if (path.empty()) return Status::error("no file was given; try --help");
  Status status = compile_file(path, options, request);
  return status.ok() ? status : Status::error(path + ": " + status.message());
}

}  // namespace
}  // namespace heddle::compiler

int main(int argc, char** argv) {
  heddle::os::keep_freed_memory();
  heddle::Status status = heddle::compiler::run({argv + 1, argv + argc});
  if (!status.ok()) std::fprintf(stderr, "heddle-opt: error: %s\n", status.message().c_str());
  return status.ok() ? 0 : 1;
}
