#include <cuda_runtime_api.h>

#include <cstdio>

#include "backend/cpu/engine.h"
#include "cli/commands.h"

namespace heddle::cli {
namespace {

Status check(cudaError_t error) {
  return error == cudaSuccess ? Status()
                              : Status::error(std::string("cannot list the devices: ") + cudaGetErrorString(error));
}

Status describe(int device) {
  cudaDeviceProp p = {};
  HEDDLE_TRY(check(cudaGetDeviceProperties(&p, device)));
  std::printf("%sDevice %d: %s\n", device ? "\n" : "", device, p.name);
  if (std::string_view(p.name).starts_with("Heddle")) {
    HEDDLE_ASSIGN(std::string isa, cpu::vector_isa_name());
    std::printf("  vector instructions    %s\n", isa.c_str());
    std::printf("  worker threads         %u, for all devices\n", cpu::worker_count());
  }
  std::printf("  compute capability     %d.%d\n", p.major, p.minor);
  std::printf("  multiprocessors (SMs)  %d\n", p.multiProcessorCount);
  std::printf("  warp size              %d\n", p.warpSize);
  std::printf("  global memory          %zu MiB\n", p.totalGlobalMem >> 20);
  std::printf("  constant memory        %zu KiB\n", p.totalConstMem >> 10);
  std::printf("  shared memory a block  %zu KiB, or %zu KiB on request\n", p.sharedMemPerBlock >> 10,
              p.sharedMemPerBlockOptin >> 10);
  std::printf("  threads a block        %d\n", p.maxThreadsPerBlock);
  std::printf("  largest block          %d x %d x %d\n", p.maxThreadsDim[0], p.maxThreadsDim[1], p.maxThreadsDim[2]);
  std::printf("  largest grid           %d x %d x %d\n", p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
  return {};
}

}  // namespace

Status list_devices(const Arguments& arguments) {
  if (!arguments.empty())
    return Status::error("`heddle devices` takes no arguments; HEDDLE_DEVICE=auto|cpu|gpu chooses the kind");
  int count = 0;
  HEDDLE_TRY(check(cudaGetDeviceCount(&count)));
  for (int device = 0; device < count; device++) HEDDLE_TRY(describe(device));
  return {};
}

}  // namespace heddle::cli
