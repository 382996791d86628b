// Each twin in per_thread.def is its function, run while the null stream means the calling thread's own.
#include <tuple>

#include "runtime/runtime.h"

namespace heddle::runtime {
namespace {

template <size_t Index, class... Parameters>
std::tuple_element_t<Index, std::tuple<Parameters...>> parameter_of(cudaError_t (*)(Parameters...));

class PerThreadDefault {
 public:
  PerThreadDefault() { setting_ = true; }
  ~PerThreadDefault() { setting_ = false; }

 private:
  bool& setting_ = Runtime::get().thread_state().null_stream_is_per_thread;
};

}  // namespace

#define HEDDLE_EACH_1(apply, name) apply(name, 0)
#define HEDDLE_EACH_2(apply, name) HEDDLE_EACH_1(apply, name), apply(name, 1)
#define HEDDLE_EACH_3(apply, name) HEDDLE_EACH_2(apply, name), apply(name, 2)
#define HEDDLE_EACH_4(apply, name) HEDDLE_EACH_3(apply, name), apply(name, 3)
#define HEDDLE_EACH_5(apply, name) HEDDLE_EACH_4(apply, name), apply(name, 4)
#define HEDDLE_EACH_6(apply, name) HEDDLE_EACH_5(apply, name), apply(name, 5)
#define HEDDLE_EACH_7(apply, name) HEDDLE_EACH_6(apply, name), apply(name, 6)
#define HEDDLE_EACH_8(apply, name) HEDDLE_EACH_7(apply, name), apply(name, 7)
#define HEDDLE_EACH_9(apply, name) HEDDLE_EACH_8(apply, name), apply(name, 8)
#define HEDDLE_PARAMETER(name, index) decltype(parameter_of<index>(name)) argument##index
#define HEDDLE_ARGUMENT(name, index) argument##index

#define HEDDLE_PER_THREAD(name, suffix, count)                                       \
  extern "C" cudaError_t name##suffix(HEDDLE_EACH_##count(HEDDLE_PARAMETER, name)) { \
    PerThreadDefault scope;                                                          \
    return name(HEDDLE_EACH_##count(HEDDLE_ARGUMENT, name));                         \
  }
#include "runtime/api/per_thread.def"

}  // namespace heddle::runtime
