// Tests of an event's operands in all lanes at once. They are vector code, since most events need nothing more.
#pragma once

#include "backend/cpu/engine/bits.h"
#include "support/lane_vectors.h"

namespace heddle::check {

using cpu::Bits;

/// For a loop over a warp's cells or fewer, which is best as a few masked vectors.
#define HEDDLE_SHORT_LOOP _Pragma("clang loop vectorize_width(8) interleave_count(1) vectorize_predicate(enable)")

inline unsigned first_lane(uint32_t lanes) { return __builtin_ctz(lanes); }

}  // namespace heddle::check
