#include "nvcc/targets.h"

#include <dlfcn.h>

#include <algorithm>
#include <set>

#include "nvcc/flag_values.h"
#include "support/gpu_models.h"

namespace heddle::nvcc {
namespace {

using image::Target;

/// Course notes and old Makefiles name these. They become the oldest that is still made for, and 101 its new name.
constexpr int kRetiredCapabilities[] = {10, 11, 12, 13, 20, 21, 30, 32, 35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 101};
constexpr int kOldest = models::kArchitectures[0].capability;

Result<Target> read_target(const std::string& name) {
  std::optional<Target> target = image::parse_target(name);
  if (target && std::ranges::count(kRetiredCapabilities, target->capability))
    target->capability = target->capability < kOldest ? kOldest : 110;
  if (!target || models::architecture(target->capability).capability != target->capability)
    return Status::error("expected a GPU architecture such as sm_75 or compute_80, not `" + name + "`");
  int first_with_features = target->features == image::Features::Family ? 100 : 90;
  if (target->capability < first_with_features) target->features = image::Features::Common;
  return *target;
}

Result<Target> with_codes(const std::string& architecture, const Arguments& codes) {
  HEDDLE_ASSIGN(Target target, read_target(architecture));
  target.keeps_ptx = codes.empty();
  for (const std::string& name : codes.empty() ? Arguments{architecture} : codes) {
    HEDDLE_ASSIGN(Target code, read_target(name));
    if (name.starts_with("compute_")) {
      target.keeps_ptx = true;
    } else {
      target.machines.push_back(code.capability);
    }
  }
  return target;
}

/// Empty with no driver or no GPU, or if the environment asks for the CPU.
std::set<int> capabilities_of_gpus() {
  constexpr int kMajorAttribute = 75, kMinorAttribute = 76;
  const char *device = std::getenv("HEDDLE_DEVICE"), *named = std::getenv("HEDDLE_GPU_DRIVER");
  if (device && std::string_view(device) == "cpu") return {};
  void* driver = dlopen(named && *named ? named : "libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  auto call = [&](const char* name, auto... arguments) {
    auto* function = reinterpret_cast<int (*)(decltype(arguments)...)>(driver ? dlsym(driver, name) : nullptr);
    return function && function(arguments...) == 0;
  };
  std::set<int> capabilities;
  int count = 0;
  if (!call("cuInit", 0U) || !call("cuDeviceGetCount", &count)) return {};
  for (int ordinal = 0, gpu = 0, major = 0, minor = 0; ordinal < count; ++ordinal)
    if (call("cuDeviceGet", &gpu, ordinal) && call("cuDeviceGetAttribute", &major, kMajorAttribute, gpu) &&
        call("cuDeviceGetAttribute", &minor, kMinorAttribute, gpu))
      capabilities.insert(models::architecture(major * 10 + minor).capability);
  return capabilities;
}

Status resolve_native(Options& options) {
  std::set<int> capabilities = capabilities_of_gpus();
  if (capabilities.empty()) {
    HEDDLE_ASSIGN(int chosen, image::chosen_cpu_capability());
    capabilities = {std::max(chosen, models::kOldestOnCpu)};
  }
  options.named_architecture = Target{capabilities.extract(capabilities.begin()).value()}.name();
  options.flags.push_back("-arch=" + options.named_architecture);
  for (int capability : capabilities) {
    std::string value = "arch=compute_" + std::to_string(capability) + ",code=" + Target{capability}.name();
    options.flags.push_back("-gencode=" + value);
    HEDDLE_TRY(add_generated_code(options, value));
  }
  return {};
}

Status add_named_architecture(Options& options) {
  const std::string& name = options.named_architecture;
  if (name.starts_with("all")) {
    for (const models::Architecture& row : models::kArchitectures)
      if (name == "all" || row.capability % 10 == 0 || row.capability == kOldest)
        options.targets.push_back({.capability = row.capability, .machines = {row.capability}});
  } else if (!name.empty()) {
    HEDDLE_ASSIGN(options.targets.emplace_back(), with_codes(name, options.named_codes));
  }
  if (options.targets.empty()) options.targets.push_back({kOldest});
  return {};
}

}  // namespace

Status set_architecture(Options& options, const std::string& value) {
  options.named_architecture = without_characters(value, "\"");
  bool is_word = is_one_of(options.named_architecture, {"native", "all", "all-major"});
  return is_word ? Status() : read_target(options.named_architecture).status();
}

Status add_code(Options& options, const std::string& value) {
  for (const std::string& name : split_list(without_characters(value, "\"[]"))) {
    HEDDLE_TRY(read_target(name).status());
    options.named_codes.push_back(name);
  }
  return {};
}

Status add_generated_code(Options& options, const std::string& value) {
  std::string architecture;
  Arguments codes;
  for (const std::string& part : split_list(without_characters(value, "\"'\\[] "))) {
    if (part.starts_with("arch=")) {
      architecture = part.substr(5);
    } else {
      codes.push_back(part.starts_with("code=") ? part.substr(5) : part);
    }
  }
  if (architecture.empty()) return Status::error("expected arch=compute_NN,code=sm_NN");
  if (is_one_of(architecture, {"native", "all", "all-major"})) return set_architecture(options, architecture);
  HEDDLE_ASSIGN(options.targets.emplace_back(), with_codes(architecture, codes));
  return {};
}

Status settle_targets(Options& options) {
  if (options.named_architecture == "native") HEDDLE_TRY(resolve_native(options));
  HEDDLE_TRY(add_named_architecture(options));
  std::vector<Target>& targets = options.targets;
  // Headers choose instructions by __CUDA_ARCH__, and the CPU does not run those that came after 9.0.
  auto is_too_new = [](const Target& target) { return target.capability > models::kNewestOnCpu; };
  auto suits_cpu = [&](const Target& target) {
    return target.capability >= models::kOldestOnCpu && !is_too_new(target);
  };
  if (std::ranges::any_of(targets, is_too_new) && std::ranges::none_of(targets, suits_cpu))
    targets.push_back({.capability = models::kNewestOnCpu, .is_stand_in = true});
  targets = sorted_and_merged(std::move(targets));

  Target for_cpu = cpu_target(options);
  // A stand-in is never the last.
  options.target = for_cpu.is_stand_in ? (&cpu_target(options))[1] : for_cpu;
  if (options.phase <= Phase::Ptx) {
    targets = {options.target};
  } else if (options.only_cpu_target || !options.tool.empty()) {
    // The named one shows which of the stand-in's kernels are hollow.
    targets = sorted_and_merged({for_cpu, options.target});
  }
  return {};
}

std::vector<Target> sorted_and_merged(std::vector<Target> named) {
  std::ranges::sort(named, {}, &Target::order);
  std::vector<Target> targets;
  for (const Target& target : named) {
    if (targets.empty() || targets.back().order() != target.order()) targets.push_back(target);
    targets.back().is_stand_in |= target.is_stand_in;
    targets.back().keeps_ptx |= target.keeps_ptx;
    for (int machine : target.machines)
      if (!std::ranges::count(targets.back().machines, machine)) targets.back().machines.push_back(machine);
  }
  return targets;
}

const Target& cpu_target(const Options& options) {
  return *std::ranges::max_element(
      options.targets, {}, [](const Target& target) { return image::cpu_preference(target, models::kNewestOnCpu); });
}

const Target& required_target(const Options& options) {
  auto found = std::ranges::find_if(options.targets,
                                    [](const Target& target) { return target.capability >= models::kOldestOnCpu; });
  return found == options.targets.end() ? options.targets.back() : *found;
}

int working_ptx_version(const Target& target) {
  constexpr int kUsual = 85, kFirstWithFamilies = 88;
  return std::max(target.features == image::Features::Family ? kFirstWithFamilies : kUsual,
                  models::architecture(target.capability).first_ptx_version);
}

}  // namespace heddle::nvcc
