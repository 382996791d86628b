#include "cli/stand_ins/stand_ins.h"

#include <cuda_runtime_api.h>

#include <cstdio>
#include <sstream>

#include "nvcc/process.h"
#include "nvcc/toolkit.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::pair<std::string_view, Status (*)(const Arguments&)> kTools[] = {
    {"ncu", ncu}, {"nsys", nsys}, {"nvprof", nvprof}, {"compute-sanitizer", compute_sanitizer}, {"cuda-gdb", cuda_gdb}};

bool programs_use_a_gpu() {
  cudaDeviceProp device{};
  if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) return false;
  const char* choice = std::getenv("HEDDLE_DEVICE");
  return (choice && std::string_view(choice) == "gpu") || !std::string_view(device.name).starts_with("Heddle");
}

std::optional<fs::path> find_nvidias(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(std::string(path ? path : "") + ":/usr/local/cuda/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    // Any Heddle's has heddle-nvcc beside it.
    std::error_code missing;
    fs::path program = fs::path(folder) / name, target = fs::canonical(program, missing);
    if (!missing && !fs::exists(target.parent_path() / "heddle-nvcc", missing)) return program;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Status> stand_in_for(const std::string& name, const Arguments& arguments) {
  for (auto [tool, perform] : kTools) {
    if (name != tool) continue;
    if (!programs_use_a_gpu()) return perform(arguments);
    if (std::optional<fs::path> nvidias = find_nvidias(name)) {
      Arguments command = {*nvidias};
      nvcc::append(command, arguments);
      return nvcc::replace_process(*nvidias, command);
    }
    std::fprintf(stderr, "%s: there is a GPU, but NVIDIA's %s is not on the PATH, so the program will run on the CPU\n",
                 name.c_str(), name.c_str());
    setenv("HEDDLE_DEVICE", "cpu", 1);
    return perform(arguments);
  }
  return std::nullopt;
}

Status cuda_gdb(const Arguments& arguments) {
  for (const std::string& argument : arguments) {
    if (argument == "--args") break;
    if (argument.starts_with("--cuda-") || argument.starts_with("-cuda-"))
      return Status::error("`" + argument +
                           "` is not supported: Heddle's cuda-gdb is gdb, and debugs kernels on the CPU");
  }
  std::optional<std::string> gdb = nvcc::find_on_path("gdb");
  if (!gdb) return Status::error("Heddle's cuda-gdb runs gdb, which is not on the PATH; install it");
  std::fputs(
      "This is Heddle's cuda-gdb, not NVIDIA's: gdb, with kernels on this CPU. `help cuda` lists its commands.\n",
      stderr);
  Arguments command = {"gdb", "-ix", nvcc::home() / "share/heddle/heddle.gdb"};
  nvcc::append(command, arguments);
  return nvcc::replace_process(*gdb, command);
}

}  // namespace heddle::cli
