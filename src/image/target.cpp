#include "image/target.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "support/gpu_models.h"

namespace heddle::image {
namespace {

bool is_same_generation_or_later(int device, int code) { return device / 10 == code / 10 && device >= code; }

}  // namespace

std::string Target::name() const {
  return "sm_" + std::to_string(capability) + std::string(features != Features::Common, char(features));
}

bool Target::runs_on(int device_capability) const {
  if (features == Features::Specific) return device_capability == capability;
  if (features == Features::Family) return is_same_generation_or_later(device_capability, capability);
  return device_capability >= capability;
}

std::pair<int, int> Target::order() const {
  return {capability, features == Features::Specific ? 2 : int(features == Features::Family)};
}

std::optional<Target> parse_target(std::string_view name) {
  for (std::string_view prefix : {"sm_", "compute_", "lto_"}) {
    if (!name.starts_with(prefix)) continue;
    Target target;
    std::string_view suffix(std::from_chars(name.begin() + prefix.size(), name.end(), target.capability).ptr,
                            name.end());
    if (suffix == "a" || suffix == "f") target.features = Features(suffix[0]);
    if (target.capability > 0 && (suffix.empty() || target.features != Features::Common)) return target;
  }
  return std::nullopt;
}

Target target_of_ptx(std::string_view ptx) {
  constexpr std::string_view kDirective = ".target", kSeparators = " \t\r\n,;/";
  for (size_t at = 0; (at = ptx.find(kDirective, at)) != std::string_view::npos; at += kDirective.size()) {
    std::string_view rest = ptx.substr(std::min(ptx.find_first_not_of(" \t", at + kDirective.size()), ptx.size()));
    if (std::optional<Target> target = parse_target(rest.substr(0, rest.find_first_of(kSeparators)))) return *target;
  }
  return {};
}

Preference gpu_preference(const Target& target, int device_capability) {
  int machine = 0;
  for (int candidate : target.machines)
    if (is_same_generation_or_later(device_capability, candidate)) machine = std::max(machine, candidate);
  int kind = target.is_stand_in ? 0 : machine ? 3 : target.keeps_ptx ? 2 : 1;
  return {kind, machine, target.order()};
}

Preference cpu_preference(const Target& target, int device_capability) {
  if (target.capability <= device_capability) return {1, 0, target.order()};
  return {0, -target.capability, target.order()};
}

int cpu_capability_for(std::span<const Target> targets) {
  if (targets.empty()) return models::kOldestOnCpu;
  const Target& taken = *std::ranges::max_element(
      targets, {}, [](const Target& target) { return cpu_preference(target, models::kNewestOnCpu); });
  return models::architecture(std::clamp(taken.capability, models::kOldestOnCpu, models::kNewestOnCpu)).capability;
}

Result<int> chosen_cpu_capability() {
  const char* setting = std::getenv("HEDDLE_CPU_ARCH");
  if (!setting || !*setting) return 0;
  std::optional<Target> target = parse_target(setting);
  if (target && cpu_capability_for({&*target, 1}) == target->capability) return target->capability;
  return Status::error(std::string("HEDDLE_CPU_ARCH is `") + setting +
                       "`; it must be from sm_80 to sm_90, such as sm_86, sm_89 or sm_90a");
}

}  // namespace heddle::image
