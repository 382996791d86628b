#include "libraries/common/nvidia.h"

#include <dlfcn.h>

#include <cstring>

#include <cstdlib>

#include "libraries/common/cpu.h"

namespace heddle::libraries {
namespace {

int call_driver(const char* symbol, std::initializer_list<Word> words) {
  // `heddle exec` hides NVIDIA's driver behind Heddle's, and names it here.
  static const char* named = std::getenv("HEDDLE_GPU_DRIVER");
  static const auto* driver = new NvidiaLibrary("driver", {named && *named ? named : "libcuda.so.1"});
  return driver->call(symbol, cudaErrorNotSupported, words);
}

/// What a library issued during one call, as a graph of the driver's. Since the library has by then read its scalars
/// and descriptors, the program may change or destroy them, as it may when the driver does the capturing.
class Recording {
 public:
  explicit Recording(std::shared_ptr<void> used) : used_(std::move(used)) {}
  Recording(const Recording&) = delete;
  ~Recording() {
    if (executable_) call_driver("cuGraphExecDestroy", {executable_});
    if (stream_) call_driver("cuStreamDestroy_v2", {stream_});
  }

  int record(int otherwise, const std::function<int(void*)>& issue) {
    if (call_driver("cuStreamCreate", {&stream_, cudaStreamNonBlocking}) ||
        call_driver("cuStreamBeginCapture_v2", {stream_, cudaStreamCaptureModeRelaxed}))
      return otherwise;
    int status = issue(stream_);
    void* graph = nullptr;
    int error = call_driver("cuStreamEndCapture", {stream_, &graph});
    if (!error && !status) error = call_driver("cuGraphInstantiateWithFlags", {&executable_, graph, 0});
    if (graph) call_driver("cuGraphDestroy", {graph});
    return status || !error ? status : otherwise;
  }

  Status launch(void* stream) const {
    int error = call_driver("cuGraphLaunch", {executable_, stream});
    return error ? Status::error("a library's captured work could not be launched", cudaErrorLaunchFailure) : Status();
  }

 private:
  std::shared_ptr<void> used_;
  void *stream_ = nullptr, *executable_ = nullptr;
};

/// Gives the next free register. x86-64 fills each with 8 bytes of a struct, and aarch64 with one member.
double* pass_complex(const Word& word, double* registers) {
#if defined(__x86_64__)
  size_t piece = sizeof(double);
#else
  size_t piece = bytes_of(part_of(word.type()));
#endif
  for (size_t offset = 0; offset < bytes_of(word.type()); offset += piece)
    std::memcpy(registers++, word.as<const char*>() + offset, piece);
  return registers;
}

}  // namespace

void* NvidiaLibrary::load() const {
  std::call_once(loaded_, [&] {
    // NVIDIA's libraries call each other, and must not find Heddle's functions of the same names. Binding deeply
    // upsets the sanitizers, so it is done only where those names are in sight.
    bool is_shadowed = dlsym(RTLD_DEFAULT, "cublasCreate_v2") || dlsym(RTLD_DEFAULT, "cusparseCreate");
    int flags = RTLD_NOW | RTLD_LOCAL |
                (is_shadowed && !dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") ? RTLD_DEEPBIND : 0);
    for (const char* folder : {"", "/usr/local/cuda/lib64/", "/usr/local/cuda/lib/"})
      for (const char* soname : sonames_)
        if (!library_) library_ = dlopen((std::string(folder) + soname).c_str(), flags);
  });
  return library_;
}

bool NvidiaLibrary::is_present() const {
  if (!load())
    hint("on a GPU, " + title_ + " is NVIDIA's library, and " + sonames_[0] +
         " is missing; add its folder to LD_LIBRARY_PATH, or set HEDDLE_DEVICE=cpu");
  return load();
}

void* NvidiaLibrary::find(const char* symbol) const {
  if (!is_present()) return nullptr;
  void* function = dlsym(library_, symbol);
  if (!function) hint("NVIDIA's " + title_ + " on this machine lacks " + symbol);
  return function;
}

int NvidiaLibrary::call(const char* symbol, int if_missing, std::span<const Word> words) const {
  void* function = find(symbol);
  if (!function) return if_missing;
  uint64_t integers[kMostWords] = {}, *integer = integers;
  Reals reals{};
  double* real = reals.data();
  for (const Word& word : words) {
    if (word.kind == Word::Kind::Complex) {
      real = pass_complex(word, real);
    } else if (word.kind == Word::Kind::Real) {
      *real++ = std::bit_cast<double>(word.bits);
    } else {
      *integer++ = word.bits;
    }
  }
  return call_with<int>(function, integers, reals);
}

bool is_being_captured(cudaStream_t stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &capture) == cudaSuccess && capture != cudaStreamCaptureStatusNone;
}

int issue_on_gpu(cudaStream_t stream, int otherwise, const std::function<int(void*)>& issue,
                 const std::shared_ptr<void>& used) {
  auto work = std::make_shared<abi::LibraryWork>();
  int status = 0;
  if (is_being_captured(stream)) {
    auto recording = std::make_shared<Recording>(used);
    if (int failure = recording->record(otherwise, issue)) return failure;
    work->issue_on_gpu = [recording](void* native) { return recording->launch(native); };
  } else {
    // A refusal by the library is no error of the runtime's.
    work->issue_on_gpu = [&](void* native) { return status = issue(native), Status(); };
  }
  return __heddleSubmitWork(stream, work) == cudaSuccess ? status : otherwise;
}

}  // namespace heddle::libraries
