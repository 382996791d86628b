// heddle-kernelc: what the runtime runs on a miss in the kernel cache. People want heddle-opt.
//
// With `--serve` it answers requests for as long as they come. Without, as release 0.1.0 runs it, one kernel's PTX
// comes in on standard input, and a shared object goes out on standard output.
#include <cstdio>

#include "abi/compile_protocol.h"
#include "compiler/command_line.h"
#include "compiler/compile.h"
#include "compiler/server.h"
#include "os/heap.h"
#include "os/process.h"
#include "ptx/parser.h"
#include "support/files.h"

namespace heddle::compiler {
namespace {

Status run(std::span<char*> arguments) {
  Options options;
  for (std::string_view argument : arguments) {
    if (argument == abi::kServeFlag) return serve();
    HEDDLE_TRY(apply_flag(argument, options));
  }
  if (options.kernel.empty()) return Status::error("usage: heddle-kernelc --kernel=NAME [FLAG...] <PTX >OBJECT");
  HEDDLE_ASSIGN(std::string text, read_file(os::descriptor_path(0)));
  Result<ptx::Module> module = ptx::parse(text);
  if (!module.ok()) return Status::error("PTX " + module.status().message());
  HEDDLE_ASSIGN(std::string object, compile_kernel(&*module, options));
  if (std::fwrite(object.data(), 1, object.size(), stdout) != object.size() || std::fflush(stdout) != 0)
    return Status::error("cannot write the machine code");
  return {};
}

}  // namespace
}  // namespace heddle::compiler

int main(int argc, char** argv) {
  heddle::os::keep_freed_memory();
  heddle::Status status = heddle::compiler::run({argv + 1, argv + argc});
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.message().c_str());
  return status.ok() ? 0 : 1;
}
