#pragma once

#include <pthread.h>

#include <new>

namespace heddle::cpu {

/// Never destroyed, because the engine's threads outlive `main`. A forked child, which has none of them, starts afresh.
template <class State>
State& the() {
  static State* state = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&the<State>()) State; });
    return new State;
  }();
  return *state;
}

}  // namespace heddle::cpu
