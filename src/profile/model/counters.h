// The counters of a line, a launch or a kernel.
#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

namespace heddle::profile {

struct Counters {
#define HEDDLE_COUNTER(name) uint64_t name = 0;
#include "profile/model/counters.def"

  void add(const Counters& other, uint64_t times = 1) {
#define HEDDLE_COUNTER(name) name += other.name * times;
#include "profile/model/counters.def"
  }

  bool operator==(const Counters&) const = default;
  uint64_t flops() const { return flops_fp16 + flops_fp32 + flops_fp64 + flops_tensor; }
  uint64_t global_bytes() const { return global_load_bytes + global_store_bytes + bulk_load_bytes + bulk_store_bytes; }
  uint64_t global_sectors() const { return global_load_sectors + global_store_sectors + global_atomic_sectors; }
};

struct CounterField {
  std::string_view name;
  uint64_t Counters::* member;
};

inline constexpr CounterField kCounterFields[] = {
#define HEDDLE_COUNTER(name) {#name, &Counters::name},
#include "profile/model/counters.def"
};

/// `file` is a key of the module's files. Line 0 stands for code whose source is not known.
struct SourceLine {
  uint32_t file = 0;
  uint32_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

}  // namespace heddle::profile
