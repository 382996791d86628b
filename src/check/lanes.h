// Tests of an event's operands in all lanes at once. They are vector code, since most events need nothing more.
#pragma once

#include <cstdint>

#include "backend/cpu/engine/warp.h"

#if defined(__x86_64__)
#define HEDDLE_FOR_EACH_ISA [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define HEDDLE_FOR_EACH_ISA
#endif

namespace heddle::check {

using cpu::Bits;

using LaneValues = uint64_t __attribute__((ext_vector_type(32)));
using LaneTruths = bool __attribute__((ext_vector_type(32)));

struct [[gnu::packed, gnu::may_alias]] UnalignedLaneValues {
  LaneValues lanes;
};

// Macros, since a function that passes vectors has a different convention for each instruction set.
#define HEDDLE_LANES(values) (reinterpret_cast<const UnalignedLaneValues*>(values)->lanes)
#define HEDDLE_LANES_WHERE(comparison) __builtin_bit_cast(uint32_t, __builtin_convertvector(comparison, LaneTruths))

/// For a loop over a warp's cells or fewer, which is best as a few masked vectors.
#define HEDDLE_SHORT_LOOP _Pragma("clang loop vectorize_width(8) interleave_count(1) vectorize_predicate(enable)")

inline unsigned first_lane(uint32_t lanes) { return __builtin_ctz(lanes); }

}  // namespace heddle::check
