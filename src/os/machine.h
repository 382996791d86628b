// How much of the machine this process may use.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

namespace heddle::os {

/// The CPUs that the calling thread may run on.
unsigned allowed_cpus();
unsigned online_cpus();

/// The tightest limit on the process's control groups and their ancestors. `root` is where `proc` and `sys` are found.
/// CPUs are rounded up.
std::optional<unsigned> cgroup_cpu_limit(const std::filesystem::path& root = "/");
std::optional<size_t> cgroup_memory_limit(const std::filesystem::path& root = "/");

size_t physical_memory();
/// What can be had now without swapping.
std::optional<size_t> available_memory();

/// Empty if the system does not say.
std::string processor_name();
/// 0 if the system does not say.
size_t last_level_cache_bytes();

}  // namespace heddle::os
