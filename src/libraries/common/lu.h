// LU factors as cuBLAS and cuSOLVER have them: LAPACK's, but that there may be no pivots.
#pragma once

#include "libraries/common/operands.h"

namespace heddle::libraries {

/// Gives LAPACK's `info`.
int factor_lu(const View& a, int* pivots);
void solve_lu(char operation, const View& factors, const int* pivots, const View& b);

/// LAPACK would follow a wild pivot out of the matrix, so that is a fault.
void check_pivots(const int* pivots, int64_t count, int64_t least, int64_t most);

}  // namespace heddle::libraries
