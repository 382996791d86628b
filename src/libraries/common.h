// What cuBLAS and cuFFT share: their way into a stream, to device memory, and to NVIDIA's library.
#pragma once

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <exception>
#include <initializer_list>
#include <mutex>
#include <string>
#include <utility>

#include "abi/library_work.h"

namespace heddle::libraries {

inline void hint(const std::string& text) { __heddleHint(text.c_str()); }

/// A CPU device, as work sees it. A bad pointer throws, which ends the work and no more.
class Cpu {
 public:
  struct BadPointer {
    const char* operand;
  };

  explicit Cpu(abi::CpuWorkplace& place) : place_(place) {}

  /// `columns` runs of `rows` elements, `pitch` elements apart. It counts as written unless `T` is const.
  template <class T>
  T* reach(const char* operand, T* first, size_t rows, size_t columns = 1, size_t pitch = 0) {
    if (rows == 0 || columns == 0) return first;
    if (pitch == rows) rows *= std::exchange(columns, 1);
    std::byte* bytes = place_.reach({first, rows * sizeof(T), columns, pitch * sizeof(T)}, !std::is_const_v<T>);
    if (!bytes) throw BadPointer{operand};
    return reinterpret_cast<T*>(bytes);
  }

  /// `body(begin, end)` may run out of memory, but may not call `reach`.
  template <class Body>
  void parallel_for(size_t count, size_t grain, Body body) {
    std::once_flag once;
    std::exception_ptr failure;
    place_.parallel_for(count, grain, [&](size_t begin, size_t end) {
      try {
        body(begin, end);
      } catch (const std::bad_alloc&) {
        std::call_once(once, [&] { failure = std::current_exception(); });
      }
    });
    if (failure) std::rethrow_exception(failure);
  }

  unsigned worker_count() { return place_.worker_count(); }

 private:
  abi::CpuWorkplace& place_;
};

inline cudaError_t submit_to_cpu(const char* function, cudaStream_t stream, std::function<void(Cpu&)> body) {
  auto work = std::make_shared<abi::LibraryWork>();
  work->run_on_cpu = [function, body = std::move(body)](abi::CpuWorkplace& place) {
    try {
      Cpu cpu(place);
      body(cpu);
      return Status();
    } catch (Cpu::BadPointer bad) {
      return Status::error(std::string(function) + " made an illegal memory access: `" + bad.operand +
                               "` is not all in device memory; check the pointer, and the sizes given with it",
                           cudaErrorIllegalAddress);
    } catch (const std::bad_alloc&) {
      return Status::error(std::string(function) + " ran out of memory", cudaErrorLaunchOutOfResources);
    }
  };
  return __heddleSubmitWork(stream, work);
}

/// `issue` gives the status of NVIDIA's library, and so does this. A failure of the runtime gives `otherwise`.
inline int submit_to_gpu(cudaStream_t stream, int otherwise, std::function<int(void* stream)> issue) {
  static thread_local int latest;
  auto work = std::make_shared<abi::LibraryWork>();
  work->issue_on_gpu = [issue = std::move(issue)](void* native) {
    latest = issue(native);
    return latest == 0 ? Status() : Status::error({}, cudaErrorInvalidValue);
  };
  latest = 0;
  cudaError_t earlier = cudaPeekAtLastError(), error = __heddleSubmitWork(stream, work);
  // A refusal by the library is no error of the runtime's.
  if (latest != 0 && earlier == cudaSuccess) cudaGetLastError();
  return latest == 0 && error != cudaSuccess ? otherwise : latest;
}

/// One of NVIDIA's libraries. Its sonames have versions, which Heddle's libraries do not share.
class NvidiaLibrary {
 public:
  NvidiaLibrary(const char* title, std::initializer_list<const char*> sonames)
      : title_(title), first_soname_(*sonames.begin()) {
    for (const char* folder : {"", "/usr/local/cuda/lib64/", "/usr/local/cuda/lib/"})
      for (const char* soname : sonames)
        if (!library_) library_ = dlopen((std::string(folder) + soname).c_str(), RTLD_NOW | RTLD_LOCAL);
  }

  /// Says so if it is not.
  bool is_present() const {
    if (!library_)
      hint("on a GPU, " + title_ + " is NVIDIA's library, and " + first_soname_ +
           " is missing; add its folder to LD_LIBRARY_PATH, or set HEDDLE_DEVICE=cpu");
    return library_;
  }

  /// Gives `if_missing` for a function that this release lacks.
  template <class... Arguments>
  int call(const char* symbol, int if_missing, Arguments... arguments) const {
    if (void* function = dlsym(library_, symbol))
      return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
    hint("NVIDIA's " + title_ + " on this machine lacks " + symbol);
    return if_missing;
  }

 private:
  std::string title_, first_soname_;
  void* library_ = nullptr;
};

}  // namespace heddle::libraries
