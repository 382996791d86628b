// Each twin in per_thread.def is its function, run while the null stream means the calling thread's own.
#include "runtime/api/api_call.h"
#include "support/each_parameter.h"

namespace heddle::runtime {

#define HEDDLE_PER_THREAD(name, suffix, count)                          \
  extern "C" cudaError_t name##suffix(HEDDLE_PARAMETERS(name, count)) { \
    PerThreadDefault scope;                                             \
    return name(HEDDLE_ARGUMENTS(count));                               \
  }
#include "runtime/api/per_thread.def"

}  // namespace heddle::runtime
