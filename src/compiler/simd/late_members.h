// Lanes that skip a warp operation or a barrier, and are still to be waited for there.
#pragma once

#include "compiler/simd/plan.h"

namespace heddle::compiler::simd {

/// A gang makes a warp operation with the lanes that are there. A GPU waits for the other members, which may come on a
/// later trip of a loop, or to a like operation further on. This says whether they may.
///
/// It assumes that these lanes do not come:
/// - those that must first pass another warp operation or a barrier, where they would wait for the lanes here;
/// - those whose index is past the edge of the data or the end of a loop that strides by warps, and at a barrier,
///   past any bound, unless the later operation is for just those lanes;
/// - those that go on to an operation that the lanes here make too, since they would then make one fewer.
bool may_have_late_members(const Plan& plan);

}  // namespace heddle::compiler::simd
