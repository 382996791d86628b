#include "backend/backend.h"

#include <algorithm>
#include <cstdlib>

namespace heddle::backend {

static thread_local bool in_host_call = false;

void HostCall::run(cudaError_t fault) const {
  in_host_call = true;
  if (callback) callback(stream, fault, data);
  if (function && fault == cudaSuccess) function(data);
  in_host_call = false;
}

bool ValueStep::is_met_by(uint64_t word) const {
  // At the top of 64 bits, both widths wrap and overflow alike.
  unsigned spare_bits = 64 - 8 * bytes;
  switch (action) {
    case Action::AwaitAtLeast: return int64_t((word - value) << spare_bits) >= 0;
    case Action::AwaitEqual: return (word ^ value) << spare_bits == 0;
    case Action::AwaitAnyBit: return (word & value) << spare_bits != 0;
    case Action::AwaitNotAllBits: return ~(word | value) << spare_bits != 0;
    default: return true;
  }
}

bool HostCall::is_running_on_this_thread() { return in_host_call; }

ArrayShape ArrayShape::level(unsigned index) const {
  auto halve = [&](size_t size) { return size ? std::max<size_t>(size >> index, 1) : 0; };
  return {
      format, {halve(extent.width), halve(extent.height), is_stacked() ? extent.depth : halve(extent.depth)}, flags};
}

Result<Devices> find_devices(int cpu_capability) {
  const char* setting = std::getenv("HEDDLE_DEVICE");
  std::string choice = setting && *setting ? setting : "auto";
  if (choice == "cpu") return find_cpu_devices(cpu_capability);
  if (choice != "auto" && choice != "gpu")
    return refuse(cudaErrorNoDevice, "HEDDLE_DEVICE is `" + choice + "`; it must be auto, cpu or gpu");
  Result<Devices> gpus = find_gpu_devices();
  if (gpus.ok()) return gpus;
  if (choice == "auto") {
    if (gpus.status().code() != cudaErrorNoDevice) hint(gpus.status().message() + "; using the CPU");
    return find_cpu_devices(cpu_capability);
  }
  return refuse(cudaErrorNoDevice,
                "HEDDLE_DEVICE is gpu, but " + gpus.status().message() + "; unset it to run on the CPU");
}

}  // namespace heddle::backend
