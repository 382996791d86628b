#include "backend/cpu/engine/machine.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "backend/cpu/engine.h"
#include "os/machine.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace heddle::cpu {
namespace {

constexpr unsigned kMaxWorkers = 4096;

/// How many ranks of an MPI job share this machine, by the word of Open MPI's or MPICH's launcher.
unsigned ranks_on_machine() {
  for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"})
    if (const char* text = std::getenv(variable)) return std::clamp(std::strtoul(text, nullptr, 10), 1UL, 1UL << 20);
  return 1;
}

unsigned usable_cpus() {
  unsigned cpus = os::allowed_cpus();
  // Launchers often bind several ranks to one socket, or to nothing.
  unsigned in_all = std::max(os::online_cpus(), cpus);
  return std::clamp(std::min(in_all, os::cgroup_cpu_limit().value_or(in_all)) / ranks_on_machine(), 1U, cpus);
}

/// The instruction sets that this CPU has, best first.
std::vector<std::string> available_isas() {
#if defined(__x86_64__)
  auto has = [](unsigned leaf, unsigned ecx_bits) {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) && (ecx & ecx_bits) == ecx_bits;
  };
  __builtin_cpu_init();
  // Each name stands for a whole level of the x86-64 psABI: v2, v3 and v4.
  if (!has(1, bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B)) return {};
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") || !has(1, bit_FMA | bit_F16C | bit_MOVBE))
    return {"sse4"};
  if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512cd"))
    return {"avx2", "sse4"};
  return {"avx512", "avx2", "sse4"};
#else
  return {"neon"};
#endif
}

}  // namespace

unsigned worker_count() {
  static const unsigned count = [] {
    const char* text = std::getenv("HEDDLE_CPU_THREADS");
    if (!text || !*text) return usable_cpus();
    char* end = nullptr;
    unsigned long wanted = std::strtoul(text, &end, 10);
    if (!*end && wanted >= 1 && wanted <= kMaxWorkers) return static_cast<unsigned>(wanted);
    std::fprintf(stderr, "heddle: ignoring HEDDLE_CPU_THREADS=%s, which is not a number from 1 to %u\n", text,
                 kMaxWorkers);
    return usable_cpus();
  }();
  return count;
}

bool uses_later_avx512() {
#if defined(__x86_64__)
  const char* wanted = std::getenv("HEDDLE_CPU_ISA");
  return (!wanted || !*wanted) && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
         __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vnni") &&
         __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("avx512vpopcntdq");
#else
  return false;
#endif
}

Result<std::string> vector_isa_name() {
  std::vector<std::string> available = available_isas();
  if (available.empty()) return Status::error("this CPU lacks SSE4.2, which Heddle needs to run kernels");
  const char* wanted = std::getenv("HEDDLE_CPU_ISA");
  if (!wanted || !*wanted) return available.front();
  if (std::ranges::find(available, wanted) != available.end()) return std::string(wanted);
  std::string choices;
  for (const std::string& name : available) choices += (choices.empty() ? "" : ", ") + name;
  return Status::error(std::string("HEDDLE_CPU_ISA is `") + wanted + "`, but this CPU has only " + choices);
}

}  // namespace heddle::cpu
