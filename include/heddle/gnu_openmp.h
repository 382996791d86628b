// The calls that clang emits for OpenMP, over those that g++ emits. Both g++'s library and LLVM's have the latter, so a
// CUDA file's object links either way. The front end includes this in the host pass, and sends each call of
// `__kmpc_NAME` to `__heddle_kmpc_NAME`: see src/frontend/host_runtimes.h.
#pragma once

extern "C" {
void GOMP_parallel(void (*)(void*), void*, unsigned, unsigned);
void GOMP_parallel_start(void (*)(void*), void*, unsigned);
void GOMP_parallel_end();
void GOMP_barrier();
bool GOMP_single_start();
void GOMP_critical_name_start(void**);
void GOMP_critical_name_end(void**);
void GOMP_ordered_start();
void GOMP_ordered_end();
void GOMP_loop_end_nowait();
#define __HEDDLE_GOMP_LOOP(kind, ...)                           \
  bool GOMP_loop_##kind##_start(long, long, long, __VA_ARGS__); \
  bool GOMP_loop_##kind##_next(long*, long*);
__HEDDLE_GOMP_LOOP(dynamic, long, long*, long*)
__HEDDLE_GOMP_LOOP(guided, long, long*, long*)
__HEDDLE_GOMP_LOOP(runtime, long*, long*)
__HEDDLE_GOMP_LOOP(ordered_static, long, long*, long*)
__HEDDLE_GOMP_LOOP(ordered_dynamic, long, long*, long*)
__HEDDLE_GOMP_LOOP(ordered_guided, long, long*, long*)
__HEDDLE_GOMP_LOOP(ordered_runtime, long*, long*)
#undef __HEDDLE_GOMP_LOOP
}

namespace __heddle_openmp {

// Under names of our own, since <omp.h> may declare them later with other attributes.
int thread() __asm__("omp_get_thread_num");
int threads() __asm__("omp_get_num_threads");

/// clang's numbers for a loop's schedule. It adds `kOrdered`, and sets higher bits for modifiers.
enum { kStaticChunks = 33, kStatic, kDynamic, kGuided, kRuntime, kAuto, kOrdered = 32, kScheduleMask = 0xff };

/// A region takes a pointer for each variable that it shares. The front end knows this limit too.
enum { kMostShared = 64 };
struct Region {
  void (*body)(int*, int*, ...);
  void* shared[kMostShared];
};

/// A loop whose chunks the library hands out. clang counts every loop from 0 in steps of 1.
struct Loop {
  Loop* outer;
  bool (*next)(long*, long*);
  long end, from, to;
  bool is_started, has_first_chunk;
};

struct ThreadState {
  unsigned next_threads, next_binding;
  Loop* loop;
};

inline ThreadState& state() {
  static __thread ThreadState state;
  return state;
}

/// A function ignores arguments beyond its own.
inline void run_region(void* region) {
  int number = thread();
  void** s = static_cast<Region*>(region)->shared;
#define __HEDDLE_EIGHT(i) s[i], s[(i) + 1], s[(i) + 2], s[(i) + 3], s[(i) + 4], s[(i) + 5], s[(i) + 6], s[(i) + 7]
  static_cast<Region*>(region)->body(&number, &number, __HEDDLE_EIGHT(0), __HEDDLE_EIGHT(8), __HEDDLE_EIGHT(16),
                                     __HEDDLE_EIGHT(24), __HEDDLE_EIGHT(32), __HEDDLE_EIGHT(40), __HEDDLE_EIGHT(48),
                                     __HEDDLE_EIGHT(56));
#undef __HEDDLE_EIGHT
}

/// Narrows [`lower`, `upper`] to this thread's first chunk. With no chunk size, the split is g++'s.
template <class T>
void split_statically(int schedule, int* is_last, T* lower, T* upper, T* stride, unsigned long chunk) {
  unsigned long trips = static_cast<unsigned long>(*upper - *lower) + 1, me = thread(), team = threads();
  unsigned long first = me * chunk;
  if ((schedule & kScheduleMask) == kStatic || chunk == 0) {
    first = me * (trips / team) + (me < trips % team ? me : trips % team);
    chunk = trips / team + (me < trips % team);
    *stride = T(trips);
    *is_last = chunk > 0 && first + chunk == trips;
  } else {
    *stride = T(chunk * team < trips ? chunk * team : trips);
    *is_last = (trips - 1) / chunk % team == me;
  }
  if (first > trips) first = trips;
  *upper = T(*lower + (first + chunk < trips ? first + chunk : trips) - 1);
  *lower += T(first);
}

inline void start_loop(int schedule, long lower, long upper, long chunk) {
  Loop* loop = static_cast<Loop*>(__builtin_malloc(sizeof(Loop)));
  *loop = {state().loop, nullptr, upper + 1, 0, 0, false, false};
  state().loop = loop;
#define __HEDDLE_START(kind, ...)                                                                          \
  loop->next = GOMP_loop_##kind##_next;                                                                    \
  loop->has_first_chunk = GOMP_loop_##kind##_start(lower, loop->end, __VA_ARGS__, &loop->from, &loop->to); \
  break
  switch (schedule & kScheduleMask) {
    case kDynamic: __HEDDLE_START(dynamic, 1, chunk);
    case kRuntime: __HEDDLE_START(runtime, 1);
    case kOrdered + kStaticChunks: __HEDDLE_START(ordered_static, 1, chunk);
    case kOrdered + kStatic:
    case kOrdered + kAuto: __HEDDLE_START(ordered_static, 1, 0);
    case kOrdered + kDynamic: __HEDDLE_START(ordered_dynamic, 1, chunk);
    case kOrdered + kGuided: __HEDDLE_START(ordered_guided, 1, chunk);
    case kOrdered + kRuntime: __HEDDLE_START(ordered_runtime, 1);
    default: __HEDDLE_START(guided, 1, chunk);
  }
#undef __HEDDLE_START
}

template <class T>
int next_chunk(int* is_last, T* lower, T* upper, T* stride) {
  Loop* loop = state().loop;
  if (!(loop->is_started ? loop->next(&loop->from, &loop->to) : loop->has_first_chunk)) {
    GOMP_loop_end_nowait();
    state().loop = loop->outer;
    __builtin_free(loop);
    return 0;
  }
  loop->is_started = true;
  *is_last = loop->to == loop->end;
  *lower = T(loop->from), *upper = T(loop->to - 1), *stride = 1;
  return 1;
}

#define __HEDDLE_KMPC(result, name, ...) \
  extern "C" inline __attribute__((used, visibility("hidden"))) result __heddle_kmpc_##name(__VA_ARGS__)

__HEDDLE_KMPC(void, fork_call, void*, int count, void (*body)(int*, int*, ...), ...) {
  Region region = {body, {}};
  __builtin_va_list list;
  __builtin_va_start(list, body);
  for (int i = 0; i < count; ++i) region.shared[i] = __builtin_va_arg(list, void*);
  __builtin_va_end(list);
  ThreadState asked = state();
  state().next_threads = state().next_binding = 0;
  GOMP_parallel(run_region, &region, asked.next_threads, asked.next_binding);
}
__HEDDLE_KMPC(void, serialized_parallel, void*, int) {
  state().next_threads = state().next_binding = 0;
  GOMP_parallel_start(run_region, nullptr, 1);
}
__HEDDLE_KMPC(void, end_serialized_parallel, void*, int) { GOMP_parallel_end(); }
__HEDDLE_KMPC(int, global_thread_num, void*) { return 0; }
__HEDDLE_KMPC(void, push_num_threads, void*, int, int count) { state().next_threads = count; }
__HEDDLE_KMPC(void, push_proc_bind, void*, int, int binding) { state().next_binding = binding; }
__HEDDLE_KMPC(void, barrier, void*, int) { GOMP_barrier(); }
__HEDDLE_KMPC(void, flush, void*) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
__HEDDLE_KMPC(int, master, void*, int) { return thread() == 0; }
__HEDDLE_KMPC(int, masked, void*, int, int filter) { return thread() == filter; }
__HEDDLE_KMPC(int, single, void*, int) { return GOMP_single_start(); }
__HEDDLE_KMPC(void, critical, void*, int, void** lock) { GOMP_critical_name_start(lock); }
__HEDDLE_KMPC(void, end_critical, void*, int, void** lock) { GOMP_critical_name_end(lock); }
__HEDDLE_KMPC(void, ordered, void*, int) { GOMP_ordered_start(); }
__HEDDLE_KMPC(void, end_ordered, void*, int) { GOMP_ordered_end(); }

// 1 tells each thread to add its own part to the result.
__HEDDLE_KMPC(int, reduce_nowait, void*, int, int, unsigned long, void*, void*, void** lock) {
  return GOMP_critical_name_start(lock), 1;
}
__HEDDLE_KMPC(int, reduce, void*, int, int, unsigned long, void*, void*, void** lock) {
  return GOMP_critical_name_start(lock), 1;
}
__HEDDLE_KMPC(void, end_reduce_nowait, void*, int, void** lock) { GOMP_critical_name_end(lock); }
__HEDDLE_KMPC(void, end_reduce, void*, int, void** lock) { GOMP_critical_name_end(lock), GOMP_barrier(); }

// g++'s library need not hear of these.
__HEDDLE_KMPC(void, end_master, void*, int) {}
__HEDDLE_KMPC(void, end_masked, void*, int) {}
__HEDDLE_KMPC(void, end_single, void*, int) {}
__HEDDLE_KMPC(void, for_static_fini, void*, int) {}
__HEDDLE_KMPC(void, dispatch_deinit, void*, int) {}

#define __HEDDLE_KMPC_LOOPS(suffix, T)                                                                                 \
  __HEDDLE_KMPC(void, for_static_init_##suffix, void*, int, int schedule, int* is_last, T* lower, T* upper, T* stride, \
                T, T chunk) {                                                                                          \
    split_statically(schedule, is_last, lower, upper, stride, chunk);                                                  \
  }                                                                                                                    \
  __HEDDLE_KMPC(void, dispatch_init_##suffix, void*, int, int schedule, T lower, T upper, T, T chunk) {                \
    start_loop(schedule, lower, upper, chunk);                                                                         \
  }                                                                                                                    \
  __HEDDLE_KMPC(int, dispatch_next_##suffix, void*, int, int* is_last, T* lower, T* upper, T* stride) {                \
    return next_chunk(is_last, lower, upper, stride);                                                                  \
  }                                                                                                                    \
  __HEDDLE_KMPC(void, dispatch_fini_##suffix, void*, int) {}
__HEDDLE_KMPC_LOOPS(4, int)
__HEDDLE_KMPC_LOOPS(4u, unsigned)
__HEDDLE_KMPC_LOOPS(8, long)
__HEDDLE_KMPC_LOOPS(8u, unsigned long)
#undef __HEDDLE_KMPC_LOOPS
#undef __HEDDLE_KMPC

}  // namespace __heddle_openmp
