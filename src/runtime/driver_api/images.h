// The forms in which a program hands the driver API its device code, and the logs that say what was wrong with it.
#pragma once

#include <cuda.h>

#include <chrono>
#include <string>

#include "runtime/module.h"

namespace heddle::runtime {

/// Takes PTX text, or the container that stands for a cubin or fatbin.
Result<image::Image> read_device_code(const void* data);
Result<image::Image> read_device_code_file(const char* path);
Result<std::string> read_named_file(const char* path);

/// The current context's device, or the first. Libraries and links need no context, and must choose a target.
backend::Device* likely_device(Call& call);

/// A program's list of `CUjit_option`. Those that tune NVIDIA's assembler have no effect.
class JitOptions {
 public:
  static Result<JitOptions> read(unsigned count, const CUjit_option* options, void** values);

  /// Fills in the logs and the time, and passes `outcome` on.
  Status report(Status outcome) const;

 private:
  struct Log {
    char* buffer = nullptr;
    size_t capacity = 0;
    void** length = nullptr;

    void write(const std::string& text) const;
  };

  Log information_, errors_;
  void** milliseconds_ = nullptr;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace heddle::runtime
