#include "check/host_sites.h"

#include <atomic>
#include <mutex>
#include "os/loader.h"

namespace heddle::check {
namespace {

struct Copy {
  abi::CheckedCodeVariables variables;
  const Copy* earlier;
};

/// The list only grows, so that reading it needs no lock.
std::atomic<const Copy*> latest = nullptr;
std::mutex writing;
std::atomic<uint64_t> range_first = 0, range_bytes = 0;

void tell(const Copy& copy) {
  copy.variables.range[0] = range_first;
  copy.variables.range[1] = range_bytes;
}

}  // namespace

void add_host_variables(const abi::CheckedCodeVariables& variables) {
  std::lock_guard lock(writing);
  os::keep_loaded(variables.range);  // Findings point at its sites, too.
  latest = new Copy{variables, latest};
  tell(*latest);
}

// A plugin is loaded after the code that calls it, so of two copies that are in a call, the later is the inner one.
const abi::HostSite* current_site() {
  for (const Copy* copy = latest; copy; copy = copy->earlier)
    if (const abi::HostSite* site = copy->variables.site()) return site;
  return nullptr;
}

void publish_cuda_range(uint64_t first, uint64_t bytes) {
  std::lock_guard lock(writing);
  range_first = first;
  range_bytes = bytes;
  for (const Copy* copy = latest; copy; copy = copy->earlier) tell(*copy);
}

bool is_in_cuda_range(uint64_t address) { return address - range_first < range_bytes; }

}  // namespace heddle::check
