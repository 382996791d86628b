// `wgmma` and the commonest `mma`s, a warp at a time. It is the engine's own code, since a call does thousands of
// multiplications whatever the kernel, and so costs the kernel's compiler nothing.
#pragma once

#include <cstddef>

#include "abi/cooperation_abi.h"

namespace heddle::cpu {

/// Makes rows `16 * part` to `16 * part + 15` of the result, from the operands in `product` and in `shared`.
///
/// Ensures: every instruction set gives the same bits. Sums of 8-bit floats are an H100's, which keeps 13 bits of
/// fraction. Other sums of floats are rounded to nearest, term by term in the order of k, where an H100 truncates.
void multiply_rows(abi::Product& product, unsigned part, const std::byte* shared);

/// The same, on registers of so many floats. Each is in a file that is built for its instruction set.
template <int kWidth>
void multiply_rows_by(abi::Product& product, unsigned part, const std::byte* shared);

}  // namespace heddle::cpu
