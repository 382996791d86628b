// nvidia-smi, for the scripts that look for a GPU with it. Where there is one, NVIDIA's program takes over.
#include <cuda_runtime_api.h>
#include <nvml.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <map>
#include <sstream>
#include <vector>

#include "libraries/nvidia-ml/choice.h"

namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

[[noreturn]] void fail(const std::string& message) {
  std::cerr << "nvidia-smi (Heddle): " << message << '\n';
  std::exit(2);
}

Texts split(const std::string& text, char separator) {
  Texts parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream >> std::ws, part, separator);) parts.push_back(part);
  return parts;
}

[[noreturn]] void hand_over(char** arguments) {
  const char* path = std::getenv("PATH");
  for (const fs::path folder : split(std::string(path ? path : "") + ":/usr/bin", ':')) {
    // Any Heddle's has heddle-nvcc beside it.
    std::error_code missing;
    fs::path program = fs::canonical(folder / "nvidia-smi", missing);
    if (!missing && !fs::exists(program.parent_path() / "heddle-nvcc")) execv(program.c_str(), arguments);
  }
  fail("there is a GPU, but NVIDIA's nvidia-smi is not on the PATH");
}

/// By the names that --query-gpu takes. A sensor that a CPU lacks is [N/A].
std::map<std::string, std::string> describe(unsigned index, unsigned count) {
  nvmlDevice_t device;
  char name[256], uuid[NVML_DEVICE_UUID_BUFFER_SIZE];
  nvmlPciInfo_t pci;
  nvmlMemory_t memory;
  int major = 0, minor = 0;
  if (nvmlDeviceGetHandleByIndex(index, &device) || nvmlDeviceGetName(device, name, sizeof name) ||
      nvmlDeviceGetUUID(device, uuid, sizeof uuid) || nvmlDeviceGetPciInfo(device, &pci) ||
      nvmlDeviceGetMemoryInfo(device, &memory) || nvmlDeviceGetCudaComputeCapability(device, &major, &minor))
    fail("there is no device " + std::to_string(index));
  std::map<std::string, std::string> fields{{"index", std::to_string(index)},
                                            {"count", std::to_string(count)},
                                            {"name", name},
                                            {"uuid", uuid},
                                            {"pci.bus_id", pci.busId},
                                            {"bus_id", pci.busId},
                                            {"driver_version", HEDDLE_VERSION},
                                            {"compute_mode", "Default"},
                                            {"compute_cap", std::to_string(major) + "." + std::to_string(minor)},
                                            {"memory.total", std::to_string(memory.total >> 20)},
                                            {"memory.free", std::to_string(memory.free >> 20)},
                                            {"memory.used", std::to_string(memory.used >> 20)}};
  for (const char* sensor :
       {"utilization.gpu", "utilization.memory", "temperature.gpu", "temperature.memory", "power.draw", "power.limit",
        "fan.speed", "pstate", "serial", "clocks.sm", "clocks.mem", "clocks.max.sm"})
    fields[sensor] = "[N/A]";
  return fields;
}

/// With no `device`, the header.
void print_row(const Texts& names, const std::map<std::string, std::string>* device, bool has_units) {
  std::string row;
  for (const std::string& given : names) {
    std::string name = given.starts_with("gpu_") ? given.substr(4) : given;
    if (device && !device->contains(name)) fail("`" + given + "` is no field that it has on a CPU");
    row += (row.empty() ? "" : ", ") + (device ? device->at(name) : name);
    if (name.starts_with("memory.")) row += !device ? " [MiB]" : has_units ? " MiB" : "";
  }
  std::cout << row << '\n';
}

constexpr const char* kUsage =
    R"(usage: nvidia-smi [-L | --query-gpu=FIELD,... --format=csv[,noheader][,nounits]] [-i INDEX,...]
Heddle's nvidia-smi describes its CPU devices. Where there is a GPU, it runs NVIDIA's.
)";

}  // namespace

int main(int argc, char** argv) {
  if (heddle::nvml::is_nvidias()) hand_over(argv);
  std::map<std::string, std::string> options;
  for (int i = 1; i < argc; ++i) {
    std::string argument = argv[i], name = argument.substr(0, argument.find('='));
    if (name == "-h" || name == "--help") return std::cout << kUsage, 0;
    name = name == "-i" ? "--id" : name == "-L" ? "--list-gpus" : name;
    bool takes_value = name == "--id" || name == "--query-gpu" || name == "--format";
    if (!takes_value && name != "--list-gpus" && name != "--version")
      fail("`" + argument + "` is not supported on a CPU; try --help");
    size_t equals = argument.find('=');
    options[name] = equals != argument.npos       ? argument.substr(equals + 1)
                    : takes_value && i + 1 < argc ? argv[++i]
                                                  : "";
  }
  unsigned count = 0;
  if (nvmlInit() || nvmlDeviceGetCount(&count)) fail("there is no device");
  Texts chosen = split(options["--id"], ','), fields = split(options["--query-gpu"], ',');
  std::vector<std::map<std::string, std::string>> devices;
  for (unsigned index = 0; index < count; ++index)
    if (auto device = describe(index, count);
        chosen.empty() || std::ranges::count(chosen, device["index"]) || std::ranges::count(chosen, device["uuid"]))
      devices.push_back(device);
  if (devices.empty()) fail("there is no device " + options["--id"]);

  const std::string& format = options["--format"];
  if (!fields.empty() && format.find("noheader") == format.npos) print_row(fields, nullptr, true);
  if (fields.empty() && !options.contains("--list-gpus"))
    std::cout << "Heddle " HEDDLE_VERSION ", on the CPU. This is not NVIDIA's nvidia-smi.    CUDA Version: "
              << CUDART_VERSION / 1000 << '.' << CUDART_VERSION % 1000 / 10 << '\n';
  if (options.contains("--version")) return 0;
  for (auto& device : devices) {
    if (!fields.empty()) {
      print_row(fields, &device, format.find("nounits") == format.npos);
    } else {
      std::cout << "GPU " << device["index"] << ": " << device["name"] << " (UUID: " << device["uuid"] << ")\n";
    }
  }
}
