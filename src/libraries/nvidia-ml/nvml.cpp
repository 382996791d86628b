// NVML. Where NVIDIA's driver has a GPU it answers; otherwise the CPU devices are described as the runtime sees them.
#include <nvml.h>

#include <atomic>
#include <cstring>

#include "libraries/common/entries.h"
#include "libraries/nvidia-ml/choice.h"

namespace heddle::nvml {
namespace {

using namespace libraries;

const Library& library() {
  static const auto* library =
      new Library{.title = "NVML",
                  .nvidia = {"NVML", {"libnvidia-ml.so.1"}},
                  .statuses = {NVML_ERROR_UNINITIALIZED, NVML_ERROR_MEMORY, NVML_ERROR_INVALID_ARGUMENT,
                               NVML_ERROR_UNKNOWN, NVML_ERROR_NOT_SUPPORTED}};
  return *library;
}

std::atomic<int> users;

void initialize(Call&) { ++users; }
void shut_down(Call&) { --users; }

int enter_nvml(const Library& library, const char* name, Role, Routine* routine, std::initializer_list<Word> words) {
  if (is_nvidias()) return library.nvidia.call(name, NVML_ERROR_FUNCTION_NOT_FOUND, words);
  return users || routine == initialize ? Call(library, name, words).run(routine) : NVML_ERROR_UNINITIALIZED;
}

void must(cudaError_t error) {
  if (error != cudaSuccess) throw Refusal{NVML_ERROR_UNKNOWN, cudaGetErrorString(error)};
}

int device_count() {
  int count = 0;
  must(cudaGetDeviceCount(&count));
  return count;
}

/// A handle is the device's number plus one.
int device(Call& c) { return int(c.integer("device", 1, device_count())) - 1; }

cudaDeviceProp properties(int device) {
  cudaDeviceProp properties;
  must(cudaGetDeviceProperties(&properties, device));
  return properties;
}

int attribute_of(int device, cudaDeviceAttr attribute) {
  int value = 0;
  must(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

std::string uuid_of(int device) {
  std::string text = "GPU";
  cudaUUID_t uuid = properties(device).uuid;
  for (int i = 0; i < int(sizeof uuid.bytes); ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    for (int shift : {4, 0}) text += "0123456789abcdef"[uuid.bytes[i] >> shift & 15];
  }
  return text;
}

void give_text(Call& c, const std::string& text) {
  auto* out = static_cast<char*>(c.pointer("the buffer"));
  if (c.next().bits <= text.size()) throw Refusal{NVML_ERROR_INSUFFICIENT_SIZE};
  std::memcpy(out, text.c_str(), text.size() + 1);
}

void version_text(Call& c) { give_text(c, HEDDLE_VERSION); }
void cuda_version(Call& c) { c.give(CUDART_VERSION); }
void count_devices(Call& c) { c.give(device_count()); }
void name(Call& c) { give_text(c, properties(device(c)).name); }
void uuid(Call& c) { give_text(c, uuid_of(device(c))); }
void index(Call& c) { c.give(device(c)); }

void brand(Call& c) {
  device(c);
  c.give(NVML_BRAND_UNKNOWN);
}

template <cudaDeviceAttr Attribute>
void attribute(Call& c) {
  c.give(attribute_of(device(c), Attribute));
}

void find_device(Call& c) {
  if (c.next_is(Word::Kind::Integer)) return c.give(c.integer("index", 0, device_count() - 1) + 1);
  const auto* text = static_cast<const char*>(c.pointer("the id"));
  unsigned domain = 0, bus = 0, slot = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a number out of range matches no device.
  bool is_address = std::sscanf(text, "%x:%x:%x", &domain, &bus, &slot) == 3;
  for (int device = 0; device < device_count(); ++device) {
    cudaDeviceProp p = properties(device);
    if (is_address ? int(domain) == p.pciDomainID && int(bus) == p.pciBusID && int(slot) == p.pciDeviceID
                   : uuid_of(device) == text)
      return c.give(device + 1);
  }
  throw Refusal{NVML_ERROR_NOT_FOUND};
}

void pci(Call& c) {
  cudaDeviceProp p = properties(device(c));
  auto& info = c.object<nvmlPciInfo_t>("pci") = {};
  info.domain = p.pciDomainID, info.bus = p.pciBusID, info.device = p.pciDeviceID;
  std::snprintf(info.busId, sizeof info.busId, NVML_DEVICE_PCI_BUS_ID_FMT, info.domain, info.bus, info.device);
  std::memcpy(info.busIdLegacy, info.busId + 4, sizeof info.busIdLegacy);
}

void memory(Call& c) {
  int wanted = device(c), current = 0;
  size_t free = 0, total = 0;
  must(cudaGetDevice(&current));
  must(cudaSetDevice(wanted));
  cudaError_t error = cudaMemGetInfo(&free, &total);
  cudaSetDevice(current);
  must(error);
  if (c.is_named("_v2")) {
    c.object<nvmlMemory_v2_t>("memory") = {nvmlMemory_v2, total, 0, free, total - free};
  } else {
    c.object<nvmlMemory_t>("memory") = {total, free, total - free};
  }
}

void capability(Call& c) {
  cudaDeviceProp p = properties(device(c));
  c.give(p.major);
  c.give(p.minor);
}

void architecture(Call& c) {
  cudaDeviceProp p = properties(device(c));
  c.give(p.major > 8 ? NVML_DEVICE_ARCH_HOPPER : p.minor == 9 ? NVML_DEVICE_ARCH_ADA : NVML_DEVICE_ARCH_AMPERE);
}

/// The nominal rates that the runtime reports.
void clock_rate(Call& c) {
  int of = device(c);
  int64_t type = c.integer("the clock's type", 0, NVML_CLOCK_VIDEO);
  if (type == NVML_CLOCK_VIDEO) c.unsupported("a CPU has no video clock");
  c.skip(c.next_is(Word::Kind::Integer));
  c.give(attribute_of(of, type == NVML_CLOCK_MEM ? cudaDevAttrMemoryClockRate : cudaDevAttrClockRate) / 1000);
}

}  // namespace

bool is_nvidias() {
  // The runtime is not asked, since programs use NVML to count GPUs before they fork.
  static bool answer = [] {
    const char* choice = std::getenv("HEDDLE_DEVICE");
    const NvidiaLibrary& nvidia = library().nvidia;
    if ((choice && std::string_view(choice) == "cpu") || !nvidia.load() || nvidia.call("nvmlInit_v2", 1, {}))
      return false;
    unsigned count = 0;
    nvidia.call("nvmlDeviceGetCount_v2", 1, {&count});
    nvidia.call("nvmlShutdown", 1, {});
    return count > 0;
  }();
  return answer;
}

#define __HEDDLE_NVML(name, routine, ...) \
  HEDDLE_ENTRY_THROUGH(enter_nvml, nvmlReturn_t, nvml##name, Host, routine, __VA_ARGS__)
#include <heddle/nvml_routines.def>

extern "C" {

nvmlReturn_t nvmlInit_v2() { return nvmlReturn_t(enter_nvml(library(), __func__, Role::Host, initialize, {})); }
nvmlReturn_t nvmlShutdown() { return nvmlReturn_t(enter_nvml(library(), __func__, Role::Host, shut_down, {})); }

const char* nvmlErrorString(nvmlReturn_t result) {
  if (void* nvidias = is_nvidias() ? library().nvidia.find(__func__) : nullptr)
    return reinterpret_cast<decltype(&nvmlErrorString)>(nvidias)(result);
  constexpr const char* kTexts[] = {"Success",
                                    "Uninitialized",
                                    "Invalid Argument",
                                    "Not Supported",
                                    "Insufficient Permissions",
                                    "Already Initialized",
                                    "Not Found",
                                    "Insufficient Size"};
  return unsigned(result) < std::size(kTexts) ? kTexts[result] : "Unknown Error";
}

}  // extern "C"
}  // namespace heddle::nvml
