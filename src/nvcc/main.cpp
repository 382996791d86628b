// heddle-nvcc: nvcc's command line over Heddle's front end and runtime.
#include <cstdio>

#include "nvcc/build.h"
#include "nvcc/host_tools.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "support/gpu_models.h"

namespace heddle::nvcc {
namespace {

void list_architectures(const char* prefix) {
  for (const models::Architecture& row : models::kArchitectures) std::printf("%s_%d\n", prefix, row.capability);
}

Status run(const Arguments& arguments) {
  HEDDLE_ASSIGN(Options options, parse_command_line(arguments));
  switch (options.query) {
    case Query::None: return build(options);
    case Query::Help: std::printf("usage: heddle-nvcc [flags] FILE...\n\n%s", describe_flags().c_str()); break;
    case Query::Version: std::fputs(version_text("nvcc", "Cuda compiler driver").c_str(), stdout); break;
    case Query::ListArchitectures: list_architectures("compute"); break;
    case Query::ListCodes: list_architectures("sm"); break;
  }
  return {};
}

}  // namespace
}  // namespace heddle::nvcc

int main(int argc, char** argv) {
  return heddle::nvcc::exit_status("heddle-nvcc", heddle::nvcc::run({argv + 1, argv + argc}));
}
