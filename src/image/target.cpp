#include "image/target.h"

#include <algorithm>
#include <charconv>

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

Preference cpu_preference(const Target& target) {
  if (target.capability < models::kCpu.capability) return {1, target.capability, {}};
  return {is_of_cpu_generation(target) ? 2 : 0, -target.capability, {-target.order().second, 0}};
}

bool is_of_cpu_generation(const Target& target) {
  return is_same_generation_or_later(target.capability, models::kCpu.capability);
}

}  // namespace heddle::image
