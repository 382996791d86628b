// heddle-nvcc: nvcc's command line over Heddle's front end and runtime.
#include <cstdio>

#include "nvcc/build.h"
#include "nvcc/host_tools.h"
#include "nvcc/process.h"
#include "nvcc/toolkit.h"
#include "support/gpu_models.h"

namespace heddle::nvcc {
namespace {

/// Build systems match the wording of the last two lines.
void print_version() {
  std::printf("Heddle %s, an independent implementation of CUDA. This is not NVIDIA's compiler.\n",
              heddle_version().c_str());
  std::printf("It takes the command line of nvcc: NVIDIA (R) Cuda compiler driver\n");
  std::printf("Cuda compilation tools, release %d.%d, V%d.%d.%d\n", kCudaMajor, kCudaMinor, kCudaMajor, kCudaMinor,
              kCudaBuild);
}

void list_architectures(const char* prefix) {
  for (const models::Architecture& row : models::kArchitectures) std::printf("%s_%d\n", prefix, row.capability);
}

Status run(const Arguments& arguments) {
  HEDDLE_ASSIGN(Options options, parse_options(with_environment_flags(arguments)));
  if (Arguments wrapped = mpi_wrapper_flags(options); !wrapped.empty()) {
    append(options.flags, wrapped);
    HEDDLE_ASSIGN(options, parse_options(options.flags));
  }
  switch (options.query) {
    case Query::None: return build(options);
    case Query::Help: std::printf("usage: heddle-nvcc [flags] FILE...\n\n%s", describe_flags().c_str()); break;
    case Query::Version: print_version(); break;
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
