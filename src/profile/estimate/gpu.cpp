#include "profile/estimate/gpu.h"

#include <algorithm>

#include "profile/model/request.h"

namespace heddle::profile {
namespace {

using models::kRegisterGranule, models::kRegistersPerSm, models::kSchedulersPerSm;

uint64_t round_up(uint64_t count, uint64_t granule) { return (count + granule - 1) / granule * granule; }

std::string letters_and_digits(std::string_view name) {
  std::string kept;
  for (unsigned char c : name)
    if (std::isalnum(c)) kept += char(std::tolower(c));
  return kept;
}

}  // namespace

Result<Gpu> find_gpu(std::string_view name) {
  std::string names;
  for (const Gpu& gpu : models::kGpus) {
    if (letters_and_digits(gpu.name) == letters_and_digits(name)) return gpu;
    names += (names.empty() ? "" : ", ") + std::string(gpu.name);
  }
  return Status::error("unknown GPU `" + std::string(name) + "`; choose one of " + names);
}

std::vector<std::string_view> Occupancy::limited_by() const {
  std::vector<std::string_view> resources;
  for (const Limit& limit : limits)
    if (limit.blocks == blocks_per_sm) resources.push_back(limit.resource);
  return resources;
}

Occupancy occupancy_of(const Gpu& gpu, uint32_t threads, uint32_t registers, uint64_t shared_bytes) {
  auto warps = uint32_t(round_up(threads, kLanes) / kLanes);
  // Each scheduler has a quarter of the registers, and a warp's must all lie in one quarter.
  uint32_t warps_per_scheduler =
      kRegistersPerSm / kSchedulersPerSm / round_up(uint64_t{std::max(registers, 1U)} * kLanes, kRegisterGranule);
  Occupancy result{.warps_per_block = warps, .idle_lanes = warps * kLanes - threads};
  result.limits = {{"warps", gpu.warps_per_sm / warps},
                   {"blocks", gpu.blocks_per_sm},
                   {"registers", warps_per_scheduler * kSchedulersPerSm / warps}};
  if (uint64_t taken = round_up(shared_bytes + gpu.reserved_shared_bytes, gpu.shared_granule))
    result.limits.push_back({"shared_memory", uint32_t(gpu.shared_bytes_per_sm / taken)});
  result.blocks_per_sm = std::ranges::min(result.limits, {}, &Occupancy::Limit::blocks).blocks;
  result.fraction = double(result.blocks_per_sm * warps) / gpu.warps_per_sm;
  return result;
}

Demand::Demand(const Gpu& gpu, const Counters& c)
    : memory(double((c.global_sectors() + c.global_atomic_collisions) * kSectorBytes + c.bulk_load_bytes +
                    c.bulk_store_bytes) /
             gpu.memory_bytes),
      // Local memory mostly stays in the first-level cache, which is the same hardware.
      shared(double(c.shared_wavefronts + c.constant_addresses + c.local_load_requests + c.local_store_requests) /
             (gpu.sms * gpu.clock)),
      arithmetic(double(c.flops_fp16) / gpu.fp16 + double(c.flops_fp32) / gpu.fp32 + double(c.flops_fp64) / gpu.fp64 +
                 double(c.flops_tensor) / gpu.tensor),
      issue(double(c.warp_instructions) / (kSchedulersPerSm * gpu.sms * gpu.clock)) {}

}  // namespace heddle::profile
