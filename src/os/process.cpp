#include "os/process.h"

#include <sys/prctl.h>

#include <csignal>
#include <cstdlib>

namespace heddle::os {

std::filesystem::path own_program() {
  std::error_code missing;
  return std::filesystem::read_symlink("/proc/self/exe", missing);
}

std::string descriptor_path(int file) { return "/proc/self/fd/" + std::to_string(file); }

std::string descriptor_path(int file, pid_t process) {
  return "/proc/" + std::to_string(process) + "/fd/" + std::to_string(file);
}

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

void at_exit(void (*function)(int)) {
  on_exit([](int status, void* given) { reinterpret_cast<void (*)(int)>(given)(status); },
          reinterpret_cast<void*>(function));
}

}  // namespace heddle::os
