// The rows of gpu_models.def, and the limits that all of them share.
#pragma once

#include <cstdint>
#include <string_view>

namespace heddle::models {

inline constexpr int kStaticSharedBytes = 48 * 1024;  ///< Of a block. More must be dynamic, and asked for.
inline constexpr int kConstantBytes = 64 * 1024;
inline constexpr int kParameterBytes = 32764;
inline constexpr int kRegistersPerSm = 65536;
inline constexpr int kRegistersPerThread = 255;
inline constexpr int kRegisterGranule = 256;  ///< A warp's registers are handed out in this unit.
inline constexpr int kSchedulersPerSm = 4;

struct Architecture {
  int capability;  ///< 86 for 8.6.
  int first_ptx_version;
  uint32_t warps_per_sm, blocks_per_sm;
  uint32_t shared_bytes_per_sm, reserved_shared_bytes, shared_granule;
};

inline constexpr Architecture kArchitectures[] = {
#define HEDDLE_ARCHITECTURE(...) {__VA_ARGS__},
#include "support/gpu_models.def"
};

/// The newest that is no newer than `capability`, or else the oldest.
constexpr Architecture architecture(int capability) {
  Architecture found = kArchitectures[0];
  for (const Architecture& row : kArchitectures)
    if (row.capability <= capability) found = row;
  return found;
}

/// The capabilities that the CPU can take on.
inline constexpr int kOldestOnCpu = 80, kNewestOnCpu = 90;

inline constexpr int kFirstWithClusters = 90;
/// A cluster's blocks: on any GPU that has clusters, and on those that a kernel may ask more of.
inline constexpr int kPortableClusterBlocks = 8, kMostClusterBlocks = 16;

struct Gpu : Architecture {
  std::string_view name;
  uint32_t sms;
  double clock, memory_bytes, link_bytes;
  double fp16, fp32, fp64, tensor;
  uint32_t l1_kilobytes, l2_kilobytes;
};

inline constexpr Gpu kGpus[] = {
#define HEDDLE_GPU(name, capability, ...) {architecture(capability), name, __VA_ARGS__},
#include "support/gpu_models.def"
};

}  // namespace heddle::models
