// The lanes in which a condition holds, found with scalar arithmetic where that is possible.
#pragma once

#include "compiler/simd/gang_values.h"

namespace heddle::compiler::simd {

/// The lanes, active or not, in which an `i1` is true.
///
/// Assumes nothing of the data: the scalar test also fails if an index wraps or loses its stride within a segment, and
/// the vector is then compared after all.
llvm::Value* lanes_where(GangValues& values, llvm::Value* condition);

/// Whether a condition asks if a thread lies within the edges of the data, so that nearly every gang has one answer.
bool is_edge_test(const Plan& plan, llvm::Value* condition);
/// That answer, if the edges that divide a gang tell it.
std::optional<bool> usual_answer(const Plan& plan, llvm::Value* condition);

}  // namespace heddle::compiler::simd
