#include "runtime/driver_api/images.h"

#include <cstring>

#include "support/files.h"

namespace heddle::runtime {

Result<image::Image> read_device_code(const void* data) {
  HEDDLE_TRY(require(data));
  return with_cuda_error(image::read_image_at(data));
}

Result<std::string> read_named_file(const char* path) {
  HEDDLE_TRY(require(path));
  Result<std::string> bytes = read_file(path);
  return bytes.ok() ? bytes : refuse(cudaErrorFileNotFound, bytes.status().message());
}

Result<image::Image> read_device_code_file(const char* path) {
  HEDDLE_ASSIGN(std::string bytes, read_named_file(path));
  return with_cuda_error(image::read_image(bytes));
}

backend::Device* likely_device(Call& call) {
  const auto& contexts = call.thread.contexts;
  return &*(contexts.empty() ? call.runtime.devices[0]->backend : contexts.back()->device.backend);
}

Result<JitOptions> JitOptions::read(unsigned count, const CUjit_option* options, void** values) {
  HEDDLE_TRY(require(count == 0 || (options && values)));
  JitOptions result;
  for (unsigned index = 0; index < count; ++index) {
    void*& value = values[index];
    auto set_size = [&](Log& log) {
      log.capacity = uint32_t(address_of(value));
      log.length = &value;
    };
    switch (options[index]) {
      case CU_JIT_INFO_LOG_BUFFER: result.information_.buffer = static_cast<char*>(value); break;
      case CU_JIT_ERROR_LOG_BUFFER: result.errors_.buffer = static_cast<char*>(value); break;
      case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: set_size(result.information_); break;
      case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: set_size(result.errors_); break;
      case CU_JIT_WALL_TIME: result.milliseconds_ = &value; break;
      case CU_JIT_GLOBAL_SYMBOL_NAMES:
        return refuse(cudaErrorNotSupported, "CU_JIT_GLOBAL_SYMBOL_NAMES is not supported; link the definitions");
      default: HEDDLE_TRY(require(unsigned(options[index]) < CU_JIT_NUM_OPTIONS));
    }
  }
  return result;
}

void JitOptions::Log::write(const std::string& text) const {
  if (!buffer || capacity == 0) return;
  size_t copied = text.copy(buffer, capacity - 1);
  buffer[copied] = '\0';
  *length = pointer_to(copied);
}

Status JitOptions::report(Status outcome) const {
  information_.write("");
  errors_.write(outcome.message());
  if (milliseconds_) {
    float elapsed = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start_).count();
    std::memcpy(static_cast<void*>(milliseconds_), &elapsed, sizeof elapsed);
  }
  return outcome;
}

}  // namespace heddle::runtime
