// A warp's 32 values as one vector, for the tools' inner loops.
#pragma once

#include <cstdint>

#if defined(__x86_64__)
#define HEDDLE_FOR_EACH_ISA [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define HEDDLE_FOR_EACH_ISA
#endif

namespace heddle {

using LaneValues = uint64_t __attribute__((ext_vector_type(32)));
using LaneWords = uint32_t __attribute__((ext_vector_type(32)));
using LaneTruths = bool __attribute__((ext_vector_type(32)));

struct [[gnu::packed, gnu::may_alias]] UnalignedLaneValues {
  LaneValues lanes;
};

// Macros, since a function that passes vectors has a different convention for each instruction set.
#define HEDDLE_LANES(values) (reinterpret_cast<const UnalignedLaneValues*>(values)->lanes)
#define HEDDLE_LANES_WHERE(comparison) __builtin_bit_cast(uint32_t, __builtin_convertvector(comparison, LaneTruths))

}  // namespace heddle
