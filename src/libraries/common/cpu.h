// How a library's work gets into a stream of a CPU device, and to that device's memory.
#pragma once

#include <cuda_runtime_api.h>

#include <exception>
#include <mutex>
#include <string>
#include <utility>

#include "abi/library_work.h"

namespace heddle::libraries {

inline void hint(const std::string& text) { __heddleHint(text.c_str()); }

/// A CPU device, as work sees it. A fault throws, which ends the work and no more.
class Cpu {
 public:
  struct Fault {
    std::string what;  ///< Follows the function's name.
    cudaError_t code = cudaErrorIllegalAddress;
  };

  explicit Cpu(abi::CpuWorkplace& place) : place_(place) {}

  /// `columns` runs of `rows` elements, `pitch` elements apart. It counts as written unless `T` is const.
  template <class T>
  T* reach(const char* operand, T* first, size_t rows, size_t columns = 1, size_t pitch = 0) {
    if (rows == 0 || columns == 0) return first;
    if (pitch == rows) rows *= std::exchange(columns, 1);
    std::byte* bytes = place_.reach({first, rows * sizeof(T), columns, pitch * sizeof(T)}, !std::is_const_v<T>);
    if (!bytes)
      throw Fault{"made an illegal memory access: `" + std::string(operand) +
                  "` is not all in device memory; check the pointer, and the sizes given with it"};
    return reinterpret_cast<T*>(bytes);
  }

  /// `body(begin, end)` may throw, but may not call `reach`.
  void parallel_for(size_t count, size_t grain, const std::function<void(size_t, size_t)>& body) {
    if (count <= grain) return body(0, count);
    std::once_flag once;
    std::exception_ptr failure;
    place_.parallel_for(count, grain, [&](size_t begin, size_t end) {
      try {
        body(begin, end);
      } catch (...) {
        std::call_once(once, [&] { failure = std::current_exception(); });
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

  unsigned worker_count() { return place_.worker_count(); }

 private:
  abi::CpuWorkplace& place_;
};

cudaError_t submit_to_cpu(const char* function, cudaStream_t stream, std::function<void(Cpu&)> body);

}  // namespace heddle::libraries
