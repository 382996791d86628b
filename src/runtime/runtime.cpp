#include "runtime/runtime.h"

#include <pthread.h>

namespace heddle::runtime {

// Not a `thread_local` object, since the main thread's would be destroyed before the program's static objects are.
ThreadState& ThreadState::get() {
  static thread_local ThreadState* state = nullptr;
  if (state) return *state;
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* ended) {
      std::lock_guard lock(Runtime::get().mutex);
      delete static_cast<ThreadState*>(ended);
      state = nullptr;
    });
    return created;
  }();
  state = new ThreadState;
  pthread_setspecific(key, state);
  return *state;
}

// Never destroyed: static destructors and detached threads may use it to the last.
Runtime& Runtime::get() {
  static auto* runtime = new Runtime;
  return *runtime;
}

}  // namespace heddle::runtime
