// heddle-kernelc: what the runtime runs on a miss in the kernel cache. PTX comes in on standard input, and a shared
// object goes out on standard output. People want heddle-opt.
#include <cstdio>

#include "compiler/command_line.h"
#include "compiler/compile.h"
#include "os/process.h"
#include "ptx/parser.h"
#include "support/files.h"

namespace heddle::compiler {
namespace {

Status run(std::span<char*> arguments) {
  Options options;
  for (std::string_view argument : arguments) HEDDLE_TRY(apply_flag(argument, options));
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
  heddle::Status status = heddle::compiler::run({argv + 1, argv + argc});
  if (!status.ok()) std::fprintf(stderr, "%s\n", status.message().c_str());
  return status.ok() ? 0 : 1;
}
