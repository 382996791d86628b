// Makers of the structures that describe 3-D memory.
#pragma once

#include "driver_types.h"

__HEDDLE_INLINE struct cudaPitchedPtr make_cudaPitchedPtr(void* ptr, size_t pitch, size_t xsize, size_t ysize) {
  struct cudaPitchedPtr result = {ptr, pitch, xsize, ysize};
  return result;
}

__HEDDLE_INLINE struct cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  struct cudaPos result = {x, y, z};
  return result;
}

__HEDDLE_INLINE struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  struct cudaExtent result = {width, height, depth};
  return result;
}
