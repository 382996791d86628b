// What the fallback has in place of the CPU back end and the tools.
#include <cstdio>
#include <cstdlib>

#include "backend/backend.h"
#include "linkage/connect.h"

namespace heddle {

Result<backend::Devices> backend::find_cpu_devices(int) {
  return refuse(cudaErrorNoDevice,
                std::string("there is no GPU to use, and the CPU needs Heddle: ") + linkage::reason_for_fallback());
}

[[noreturn]] static void refuse_tool() {
  std::fprintf(stderr, "heddle: error: a checked program needs Heddle: %s\n", linkage::reason_for_fallback());
  std::_Exit(2);
}

#define HEDDLE_ENTRY(api, name) HEDDLE_DEFINE_##api(name)
#define HEDDLE_DEFINE_runtime(name)
#define HEDDLE_DEFINE_driver(name)
#define HEDDLE_DEFINE_tool(name) \
  extern "C" void name() { refuse_tool(); }
#include "entries.def"

}  // namespace heddle
