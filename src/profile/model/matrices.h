// The sizes of what tensor cores multiply, load and store.
#pragma once

#include "ptx/instructions.h"

namespace heddle::profile {

/// One warp's share.
struct MatrixProduct {
  uint64_t operations = 0;  ///< 2mnk. 0 if the instruction is no product.
  float input_bits = 16;    ///< Halved for a sparse product, which takes half the time.
  bool is_asynchronous = false;
  uint32_t left_bytes = 0, right_bytes = 0;  ///< Of the factors of a `wgmma`, which reads them from shared memory.
};

MatrixProduct matrix_product(const ptx::Form& form);

/// Of a matrix in memory. A row is what is contiguous.
struct MatrixLayout {
  uint32_t rows, row_bytes, element_bits;
  uint8_t lane_bytes;  ///< What a lane moves at once.
};

/// `form` is `wmma.load` or `wmma.store`.
MatrixLayout matrix_layout(const ptx::Form& form);

}  // namespace heddle::profile
