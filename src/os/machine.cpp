#include "os/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "os/memory.h"
#include "support/files.h"

namespace heddle::os {
namespace {

namespace fs = std::filesystem;

std::string text_of(const fs::path& path) {
  Result<std::string> text = read_file(path);
  return text.ok() ? *text : "";
}

/// The value in the first line of the form `key : value`.
std::string field_of(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);)
    if (line.starts_with(key)) return line.substr(std::min(line.find_first_not_of(" \t:", key.size()), line.size()));
  return {};
}

/// The least that `limit_in` finds in the folders of a controller's group and its ancestors.
template <class Limit>
std::optional<Limit> tightest(const fs::path& root, const std::string& controller,
                              std::optional<Limit> (*limit_in)(const fs::path&)) {
  std::optional<Limit> least;
  std::istringstream memberships(text_of(root / "proc/self/cgroup"));
  for (std::string id, controllers, group; std::getline(memberships, id, ':') &&
                                           std::getline(memberships, controllers, ':') &&
                                           std::getline(memberships, group);) {
    // Version 2 has one hierarchy, with no name. Version 1 has one for each list of controllers.
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    for (fs::path level = fs::path(group).relative_path();; level = level.parent_path()) {
      if (auto limit = limit_in(root / "sys/fs/cgroup" / controllers / level))
        least = std::min(*limit, least.value_or(*limit));
      if (level.empty()) break;
    }
  }
  return least;
}

std::optional<unsigned> cpus_of(const fs::path& group) {
  std::string text = text_of(group / "cpu.max");
  if (text.empty()) text = text_of(group / "cpu.cfs_quota_us") + " " + text_of(group / "cpu.cfs_period_us");
  int64_t quota = 0, period = 0;
  if (!(std::istringstream(text) >> quota >> period) || quota <= 0 || period <= 0) return std::nullopt;
  return (quota + period - 1) / period;
}

std::optional<size_t> memory_of(const fs::path& group) {
  std::string text = text_of(group / "memory.max");
  if (text.empty()) text = text_of(group / "memory.limit_in_bytes");
  size_t bytes = std::strtoull(text.c_str(), nullptr, 10);
  return bytes ? std::optional(bytes) : std::nullopt;
}

}  // namespace

unsigned allowed_cpus() {
  constexpr unsigned kMostCpus = 4096;
  cpu_set_t sets[kMostCpus / CPU_SETSIZE] = {};
  return sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 1;
}

unsigned online_cpus() { return std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L); }

std::optional<unsigned> cgroup_cpu_limit(const fs::path& root) { return tightest(root, "cpu", cpus_of); }

std::optional<size_t> cgroup_memory_limit(const fs::path& root) { return tightest(root, "memory", memory_of); }

size_t physical_memory() { return size_t(sysconf(_SC_PHYS_PAGES)) * page_bytes(); }

std::optional<size_t> available_memory() {
  size_t kibibytes = std::strtoull(field_of("/proc/meminfo", "MemAvailable").c_str(), nullptr, 10);
  return kibibytes ? std::optional(kibibytes << 10) : std::nullopt;
}

std::string processor_name() { return field_of("/proc/cpuinfo", "model name"); }

size_t last_level_cache_bytes() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
}

}  // namespace heddle::os
