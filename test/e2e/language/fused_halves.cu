// flags: -arch=sm_80
// A product of halves is fused into a sum, as under nvcc, unless either names its rounding.
#include <cuda_fp16.h>

#include "Inputs/expect.h"

// x x is 1 + 2^-9 + 2^-20, of which a rounded product loses the last term.
__global__ void fuse(float x_value, float y_value) {
  half x = x_value, y = y_value, lost = 0x1p-20F;
  EXPECT(x * x - y == lost);
  EXPECT(__hsub(__hmul_rn(x, x), y) == half(0));
}

__global__ void fuse_pairs(float x_value, float y_value) {
  half2 x = __float2half2_rn(x_value), y = __float2half2_rn(y_value);
  EXPECT(__high2float(y - x * x) == -0x1p-20F);
  EXPECT(__low2float(__hneg2(x) * x + y) == -0x1p-20F);
}

int main() {
  RUN(fuse, 1, 1, 1 + 0x1p-10F, 1 + 0x1p-9F);
  RUN(fuse_pairs, 1, 1, 1 + 0x1p-10F, 1 + 0x1p-9F);
}
