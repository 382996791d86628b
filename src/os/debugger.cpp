#include "os/debugger.h"

#include <sys/mman.h>

#include "os/memory.h"
#include "support/files.h"

namespace heddle::os {

bool is_being_debugged() {
  static const bool is_traced = [] {
    Result<std::string> status = read_file("/proc/self/status");
    return status.ok() && status->find("TracerPid:") != std::string::npos &&
           status->find("TracerPid:\t0\n") == std::string::npos;
  }();
  return is_traced;
}

// A debugger reads through the kernel, which pays no heed to a page's protection.
bool map_zeros_for_debugger(void* at, void* mirror, size_t bytes) {
  return map_zeros_twice(at, mirror, bytes) && mprotect(mirror, bytes, PROT_NONE) == 0;
}

}  // namespace heddle::os
