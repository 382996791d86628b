// The CPU as one or more CUDA devices.
#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <numeric>

#include "backend/cpu/cpu_context.h"
#include "backend/cpu/cpu_virtual_memory.h"
#include "backend/cpu/engine.h"
#include "image/target.h"
#include "os/machine.h"

namespace heddle::cpu {
namespace {

constexpr int kMaxDevices = 64;
// Programs divide by the bandwidth that these give. They describe two channels of DDR4-3200, whatever is fitted.
constexpr int kNominalMemoryClockKhz = 1'600'000;
constexpr int kNominalBusBits = 128;
/// Only the driver API has a name for it.
constexpr int kTensorMapAccess = 127;

int last_level_cache_bytes() { return int(std::clamp<size_t>(os::last_level_cache_bytes(), 1 << 20, 1 << 30)); }

class CpuDevice final : public backend::Device {
 public:
  CpuDevice(int index, int capability, uint32_t workers, size_t total_bytes)
      : index_(index), share_{models::architecture(capability), workers, total_bytes} {}

  std::string name() override {
    std::string processor = os::processor_name();
    return processor.empty() ? "Heddle CPU" : "Heddle CPU (" + processor + ")";
  }

  cudaUUID_t uuid() override {
    cudaUUID_t uuid{"heddle-cpu"};
    uuid.bytes[sizeof uuid.bytes - 1] = char(index_);
    return uuid;
  }

  bool is_cpu() override { return true; }
  size_t total_memory() override { return share_.total_bytes; }

  Result<int> attribute(cudaDeviceAttr attribute) override {
    if (attribute == kTensorMapAccess) return int(share_.has_clusters());
    switch (attribute) {
      // clang-format off
#define HEDDLE_CPU_ATTRIBUTE(name, value) case cudaDevAttr##name: return value;
#include "backend/cpu/device_attributes.def"
        // clang-format on
      default: return 0;
    }
  }

  Result<int> peer_attribute(cudaDeviceP2PAttr attribute, Device&) override {
    return attribute != cudaDevP2PAttrPerformanceRank;
  }
  backend::VirtualMemory& virtual_memory() override { return *virtual_memory_; }
  int greatest_priority() override { return -5; }
  Result<std::shared_ptr<backend::Context>> open(bool, unsigned) override {
    return {std::make_shared<CpuContext>(share_)};
  }

 private:
  int index_;
  DeviceShare share_;
  std::unique_ptr<backend::VirtualMemory> virtual_memory_ = create_virtual_memory(share_);
};

std::optional<int> parse_number(std::string_view text) {
  int value = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// As with GPUs, the list ends at the first entry that names no device, and is void if it names one twice.
std::vector<int> visible_devices(int count) {
  std::vector<int> indices;
  const char* setting = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!setting) {
    indices.resize(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
  }
  for (std::string_view rest = setting; !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    std::string_view entry = rest.substr(0, rest.find(','));
    int index = parse_number(entry).value_or(-1);
    if (index < 0 || index >= count) break;
    if (std::ranges::count(indices, index)) return {};
    indices.push_back(index);
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
  }
  return indices;
}

Result<backend::Devices> make_devices(int capability) {
  const char* setting = std::getenv("HEDDLE_CPU_DEVICES");
  int count = setting && *setting ? parse_number(setting).value_or(0) : 1;
  if (count < 1 || count > kMaxDevices) {
    return refuse(cudaErrorNoDevice, std::string("HEDDLE_CPU_DEVICES is `") + setting +
                                         "`; it must be a number from 1 to " + std::to_string(kMaxDevices));
  }
  if (Result<std::string> isa = vector_isa_name(); !isa.ok()) return refuse(cudaErrorNoDevice, isa.status().message());
  Result<int> chosen = image::chosen_cpu_capability();
  if (!chosen.ok()) return refuse(cudaErrorNoDevice, chosen.status().message());
  HEDDLE_TRY(AddressSpace::reserve().status());

  backend::Devices devices;
  for (int index : visible_devices(count))
    devices.push_back(std::make_unique<CpuDevice>(index, *chosen ? *chosen : capability,
                                                  std::max(worker_count() / count, 1U),
                                                  AddressSpace::get().capacity() / count));
  if (devices.empty())
    return refuse(cudaErrorNoDevice, "CUDA_VISIBLE_DEVICES hides every device; unset it, or set it to 0");
  return devices;
}

}  // namespace
}  // namespace heddle::cpu

heddle::Result<heddle::backend::Devices> heddle::backend::find_cpu_devices(int capability) {
  return cpu::make_devices(capability);
}
