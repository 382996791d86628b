#include "runtime/driver_api/images.h"

#include <cstring>

#include "runtime/module.h"
#include "support/files.h"

namespace heddle::runtime {
namespace {

constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::string_view kNvidiaFatbinMagic = "\x50\xed\x55\xba";
constexpr std::string_view kWrapperMagic = "\xb1\x43\x62\x46";

/// What a compiler passes to `__cudaRegisterFatBinary`, and some programs to `cuModuleLoadFatBinary`.
struct FatBinaryWrapper {
  int32_t magic, version;
  const void* image;
};

Result<DeviceCode> read_container(const char* data, size_t bytes) {
  auto cut_short = [] { return refuse(cudaErrorInvalidKernelImage, "this cubin or fatbin is cut short"); };
  abi::ImageHeader header{};
  if (bytes < sizeof header) return cut_short();
  std::memcpy(&header, data, sizeof header);
  if (header.version > abi::kImageVersion)
    return refuse(cudaErrorNoKernelImageForDevice,
                  "this device code has format " + std::to_string(header.version) + ", which needs a newer Heddle");
  size_t room = bytes - sizeof header;
  if (header.home_bytes >= room || header.ptx_bytes >= room - header.home_bytes) return cut_short();
  const char* home = data + sizeof header;
  return DeviceCode{{home + header.home_bytes + 1, header.ptx_bytes},
                    {home, header.home_bytes},
                    (header.flags & abi::kImageDebug) != 0};
}

}  // namespace

Result<DeviceCode> read_device_code(const void* data, size_t bytes) {
  HEDDLE_TRY(require(data));
  const auto* start = static_cast<const char*>(data);
  // No magic number holds a NUL, so this reads no further than any of the forms reaches.
  std::string_view text(start, bytes == SIZE_MAX ? std::strlen(start) : strnlen(start, bytes));
  if (text.starts_with(std::string_view(abi::kImageMagic, sizeof abi::kImageMagic)))
    return read_container(start, bytes);
  if (text.starts_with(kWrapperMagic) && bytes == SIZE_MAX)
    return read_device_code(static_cast<const FatBinaryWrapper*>(data)->image);
  if (text.starts_with(kElfMagic) || text.starts_with(kNvidiaFatbinMagic))
    return refuse(cudaErrorNoKernelImageForDevice,
                  "this module is machine code for a GPU, and Heddle needs PTX; build it with `nvcc -ptx`, "
                  "nvrtcGetPTX, or heddle-nvcc's -cubin or -fatbin");
  if (text.find(".version") == std::string_view::npos)
    return refuse(cudaErrorInvalidKernelImage, "this module is not PTX, a cubin or a fatbin");
  return DeviceCode{std::string(text)};
}

Result<std::string> read_named_file(const char* path) {
  HEDDLE_TRY(require(path));
  Result<std::string> bytes = read_file(path);
  return bytes.ok() ? bytes : refuse(cudaErrorFileNotFound, bytes.status().message());
}

Result<DeviceCode> read_device_code_file(const char* path) {
  HEDDLE_ASSIGN(std::string bytes, read_named_file(path));
  return read_device_code(bytes.data(), bytes.size());
}

Result<std::shared_ptr<backend::Image>> make_image(Result<DeviceCode> code) {
  HEDDLE_TRY(code.status());
  HEDDLE_ASSIGN(auto image, make_image(std::move(code->ptx), std::move(code->home), code->debug));
  image->is_unchecked = true;
  return image;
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
