// Calls each function of both APIs: with good arguments, with each pointer null in turn, and with all zeros.
//
//   CALL(cudaMalloc, out, 64)     must succeed, and fail if `out` is null. Its twins and aliases are called alike.
//   BOTH(GraphCreate, out, 0)     is a CALL of cudaGraphCreate and one of cuGraphCreate
//   may(pointer)                  is one that CUDA allows to be null, as a stream always is
//
// The arguments are evaluated anew for each call, and are cast to the parameters' types.
#pragma once

#define __HEDDLE_NO_OLD_OVERLOADS
#include <cudaTypedefs.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>

#include <cstring>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

struct Argument {
  template <class T>
  Argument(T value) : is_pointer(std::is_pointer_v<T>), may_be_null(std::is_same_v<T, CUstream>) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
      words[0] = value;
    else
      std::memcpy(words, &value, sizeof value);
  }

  template <class T>
  T as() const {
    T value;
    std::memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
  }

  uint64_t words[8] = {};
  bool is_pointer, may_be_null;
};

inline Argument may(Argument argument) { return argument.may_be_null = true, argument; }

/// For a value that a function takes by pointer.
template <class T>
T* to(T value) {
  return new T(value);
}

class Trials {
 public:
  Trials(const char* symbol, int expected);
  bool next();

  template <class... Parameters, class Result>
  void run(Result (*)(Parameters...), std::vector<Argument> arguments) {
    invoke<Result, Parameters...>(prepare(arguments, sizeof...(Parameters)), arguments,
                                  std::index_sequence_for<Parameters...>());
  }

 private:
  template <class Result, class... Parameters, size_t... Index>
  void invoke(void* function, const std::vector<Argument>& arguments, std::index_sequence<Index...>) {
    judge(reinterpret_cast<Result (*)(Parameters...)>(function)(arguments[Index].template as<Parameters>()...));
  }
  void* prepare(std::vector<Argument>& arguments, size_t parameters);
  void judge(int result);

  std::vector<std::string> symbols_;
  std::vector<size_t> pointers_;
  const int expected_;
  size_t symbol_ = 0;
  int trial_ = -1;  ///< 0 is the good one, then comes one for each pointer, then the zeros.
  enum { Expected, Failure, Anything } wanted_ = Expected;
  std::string description_;
};

#define QUOTE(symbol) #symbol
#define SWEEP(symbol, type, expected, ...) \
  for (Trials trials(symbol, expected); trials.next();) trials.run(static_cast<type*>(nullptr), {__VA_ARGS__})
#define CALL(function, ...) SWEEP(QUOTE(function), decltype(function), 0, __VA_ARGS__)
#define BOTH(name, ...) PAIR(cuda##name, cu##name, __VA_ARGS__)
#define PAIR(runtime, driver, ...) \
  do {                             \
    CALL(runtime, __VA_ARGS__);    \
    CALL(driver, __VA_ARGS__);     \
  } while (false)
#define OLDER(symbol, pointer_type, ...) SWEEP(symbol, std::remove_pointer_t<pointer_type>, 0, __VA_ARGS__)

/// Ends the run if what a call needs cannot be made.
void need(int result, const char* what);
#define NEED(call) need(call, #call)
/// Gives what `function` stores through its first parameter.
#define MADE(Type, function, ...)                     \
  ([&] {                                              \
    Type made{};                                      \
    NEED(function(&made __VA_OPT__(, ) __VA_ARGS__)); \
    return made;                                      \
  }())

/// Whether the function in hand is the driver API's.
extern bool is_driver;

inline constexpr size_t kBytes = 4096;
/// Room for any result, cleared before each call.
alignas(512) inline char out[kBytes];
alignas(kBytes) inline char page[kBytes];  ///< Is unregistered after each call.
inline void *memory, *other_memory, *pinned, *managed;
inline CUcontext context, peer_context;
inline CUstream stream;  ///< Its capture is ended after each call.
inline CUevent event;
inline CUmodule module;
inline CUfunction function;
inline const cudaChannelFormatDesc kFloats{32, 0, 0, 0, cudaChannelFormatKindFloat};
inline const cudaMemLocation kDevice{cudaMemLocationTypeDevice, 0};
inline const cudaMemPoolProps kPool{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, kDevice};
inline void* kernel_arguments[] = {out};

/// `kernel` and `variable` of kernel.cu, which `kPtx` has too.
extern const void *const host_stub, *const host_variable;
extern const char kPtx[];
inline const void* kernel() { return is_driver ? function : host_stub; }
inline void do_nothing(void*) {}
inline cudaArray_t new_array(size_t height = 4) {
  return MADE(cudaArray_t, cudaMallocArray, &kFloats, 16, height, cudaArraySurfaceLoadStore);
}

/// Handles from another process.
struct Shared {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
};

const void* driver_copy();

void sweep_devices();
void sweep_streams();
void sweep_code();
void sweep_memory(const Shared& shared);
void sweep_transfers();
void sweep_textures();
void sweep_graphs();
/// Destroys all that the others use.
void sweep_resets();
