// How a cuBLAS routine reaches a device.
//
// A routine is written once, for the CPU: it checks its arguments and submits a lambda. Its parameters' types say which
// pointers follow the handle's pointer mode, and that is all it takes to keep the arguments for NVIDIA's library.
#pragma once

#include <cublas_api.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "libraries/common.h"
#include "libraries/cublas/openblas.h"
#include "support/each_parameter.h"

namespace heddle::cublas {
class NvidiaHandle;

struct Modes {
  cublasPointerMode_t pointers = CUBLAS_POINTER_MODE_HOST;
  cublasAtomicsMode_t atomics = CUBLAS_ATOMICS_NOT_ALLOWED;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
};
}  // namespace heddle::cublas

struct cublasContext {
  cudaStream_t stream = nullptr;
  heddle::cublas::Modes modes;
  std::shared_ptr<heddle::cublas::NvidiaHandle> nvidia;  ///< Null on a CPU.
};

namespace heddle::cublas {

using libraries::Cpu;
using Op = cublasOperation_t;
using Part = cublasFillMode_t;
using Side = cublasSideMode_t;
using Diagonal = cublasDiagType_t;

/// Numbers such as `alpha`. On the host they are copied at once, since the program may then reuse their place.
class Input {
 public:
  Input(const cublasContext& handle, const void* pointer, size_t bytes)
      : pointer_(pointer), on_host_(handle.modes.pointers == CUBLAS_POINTER_MODE_HOST) {
    if (on_host_ && pointer) std::memcpy(copy_, pointer, bytes);
  }

  const void* raw() const { return on_host_ && pointer_ ? copy_ : pointer_; }

  template <class T>
  T read(Cpu& cpu) const {
    T value;
    std::memcpy(&value, on_host_ ? copy_ : cpu.reach("a scalar", static_cast<const std::byte*>(pointer_), sizeof(T)),
                sizeof(T));
    return value;
  }

 private:
  const void* pointer_;
  bool on_host_;
  alignas(16) std::byte copy_[5 * sizeof(double)] = {};
};

template <class T>
struct Scalar : Input {
  Scalar(const cublasContext& handle, const void* pointer) : Input(handle, pointer, sizeof(T)) {}
  T operator()(Cpu& cpu) const { return read<T>(cpu); }
};

/// Where a result goes. If that is the host, the call waits for it.
template <class T>
struct Output {
  Output(const cublasContext& handle, T* pointer)
      : pointer(pointer), on_host(handle.modes.pointers == CUBLAS_POINTER_MODE_HOST) {}
  T* raw() const { return pointer; }
  T* operator()(Cpu& cpu, size_t count = 1) const { return on_host ? pointer : cpu.reach("result", pointer, count); }

  T* pointer;
  bool on_host;
};

template <class T>
T* reach_vector(Cpu& cpu, const char* operand, T* first, int length, int step) {
  return cpu.reach(operand, first, 1, std::max(length, 0), std::abs(int64_t{step}));
}

/// The matrices or vectors of a batch: either a device array of pointers, or the first and a stride.
template <class T>
class Batch {
 public:
  Batch(T* first, long long stride = 0) : first_(first), stride_(stride) {}
  Batch(T* const* pointers) : pointers_(pointers), is_array_(true) {}

  /// As `Cpu::reach`, for each.
  std::vector<T*> reach(Cpu& cpu, const char* operand, int count, size_t rows, size_t columns, size_t pitch) const {
    std::vector<T*> members(count);
    if (rows == 0 || columns == 0) return members;
    T* const* pointers = is_array_ ? cpu.reach(operand, pointers_, count) : nullptr;
    for (int i = 0; i < count; ++i)
      members[i] = cpu.reach(operand, is_array_ ? pointers[i] : first_ + i * stride_, rows, columns, pitch);
    return members;
  }

  /// `U` is the type of the elements that a batch of `void` holds.
  template <class U>
  Batch<U> as() const {
    return is_array_ ? Batch<U>(reinterpret_cast<U* const*>(pointers_)) : Batch<U>(static_cast<U*>(first_), stride_);
  }

 private:
  T* first_ = nullptr;
  long long stride_ = 0;
  T* const* pointers_ = nullptr;
  bool is_array_ = false;
};

/// Calls `body(index)` for each member of a batch. OpenBLAS spreads a large one over the cores by itself.
template <class Body>
void for_each_member(Cpu& cpu, int count, double operations_each, Body body) {
  constexpr double kLeastPerThread = 1 << 18;
  auto run = [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) body(index);
  };
  if (operations_each > kLeastPerThread) return run(0, count);
  cpu.parallel_for(count, size_t(kLeastPerThread / (operations_each + 64)) + 1, run);
}

/// One call of a routine on a CPU. The first check that fails is reported, and nothing is then submitted.
class Call {
 public:
  Call(const char* name, const cublasContext& handle) : name_(name), handle_(handle) {}

  Call& at_least(const char* parameter, int64_t value, int64_t least);
  Call& size(const char* parameter, int value) { return at_least(parameter, value, 0); }
  /// A leading dimension.
  Call& leads(const char* parameter, int value, int64_t rows) {
    return at_least(parameter, value, std::max<int64_t>(rows, 1));
  }
  Call& step(const char* parameter, int value);
  Call& known(Op operation) { return option("operation", operation, CUBLAS_OP_C); }
  Call& known(Part part) { return option("fill mode", part, CUBLAS_FILL_MODE_UPPER); }
  Call& known(Side side) { return option("side", side, CUBLAS_SIDE_RIGHT); }
  Call& known(Diagonal diagonal) { return option("kind of diagonal", diagonal, CUBLAS_DIAG_UNIT); }
  Call& refuse(cublasStatus_t status, const std::string& reason);

  cublasStatus_t status() const { return status_; }
  cublasStatus_t submit(std::function<void(Cpu&)> work);

 private:
  Call& option(const char* kind, unsigned value, unsigned last);

  const char* name_;
  const cublasContext& handle_;
  cublasStatus_t status_ = CUBLAS_STATUS_SUCCESS;
};

const libraries::NvidiaLibrary& nvidia_cublas();
/// `issue` is given NVIDIA's handle, set to the stream and to the modes that `handle` has now.
cublasStatus_t hand_over(const cublasContext& handle, std::function<int(void* nvidia_handle)> issue);
cublasStatus_t wait_for_stream(const cublasContext& handle);

template <class T>
concept FollowsPointerMode = requires(T value) { value.raw(); };

template <class Parameter, class Argument>
Parameter keep(const cublasContext& handle, const Argument& argument) {
  if constexpr (FollowsPointerMode<Parameter> && std::is_pointer_v<Argument>) {
    return Parameter(handle, argument);
  } else {
    return argument;
  }
}

template <class T>
auto as_given(const T& kept) {
  if constexpr (FollowsPointerMode<T>) {
    return kept.raw();
  } else {
    return kept;
  }
}

template <class T>
bool is_missing(const T& kept) {
  if constexpr (FollowsPointerMode<T>) return !kept.raw();
  return false;
}

template <class... Kept>
cublasStatus_t run_kept(const char* symbol, const cublasContext& handle, cublasStatus_t (*routine)(Call&, Kept...),
                        Kept... kept) {
  Call call(symbol, handle);
  if ((is_missing(kept) || ...))
    return call.refuse(CUBLAS_STATUS_INVALID_VALUE, "the pointer to a scalar or a result is null").status();
  cublasStatus_t status = !handle.nvidia ? routine(call, kept...) : hand_over(handle, [=](void* nvidia_handle) {
    return nvidia_cublas().call(symbol, CUBLAS_STATUS_NOT_SUPPORTED, nvidia_handle, as_given(kept)...);
  });
  constexpr bool has_output = (requires { kept.on_host; } || ...);
  bool waits = has_output && handle.modes.pointers == CUBLAS_POINTER_MODE_HOST;
  return status == CUBLAS_STATUS_SUCCESS && waits ? wait_for_stream(handle) : status;
}

template <class... Parameters, class... Arguments>
cublasStatus_t run(const char* symbol, cublasStatus_t (*routine)(Call&, Parameters...), cublasHandle_t handle,
                   const Arguments&... arguments) noexcept {
  if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
  try {
    return run_kept<Parameters...>(symbol, *handle, routine, keep<Parameters>(*handle, arguments)...);
  } catch (const std::bad_alloc&) {
    return CUBLAS_STATUS_ALLOC_FAILED;
  }
}

}  // namespace heddle::cublas

/// Defines the function `cublas##name`, which has `count` parameters, as the routine that follows.
#define HEDDLE_ROUTINE(name, count, ...)                                             \
  extern "C" cublasStatus_t cublas##name(HEDDLE_PARAMETERS(::cublas##name, count)) { \
    return run("cublas" #name, __VA_ARGS__, HEDDLE_ARGUMENTS(count));                \
  }
#define HEDDLE_REAL_ROUTINES(name, count, routine, ...)                     \
  HEDDLE_ROUTINE(S##name, count, routine<float __VA_OPT__(, ) __VA_ARGS__>) \
  HEDDLE_ROUTINE(D##name, count, routine<double __VA_OPT__(, ) __VA_ARGS__>)
#define HEDDLE_ALL_ROUTINES(name, count, routine)    \
  HEDDLE_REAL_ROUTINES(name, count, routine)         \
  HEDDLE_ROUTINE(C##name, count, routine<cuComplex>) \
  HEDDLE_ROUTINE(Z##name, count, routine<cuDoubleComplex>)
