#pragma once

#include "frontend/dialect/token_editor.h"

namespace heddle::frontend {

/// Respells what nvcc's dialect has and clang's lacks, where the tokens alone show what is meant.
///   k<< <g, b>> >()              k<<<g, b>>>()
///   k<<<{2, 3}, b>>>()           k<<<dim3{2, 3}, b>>>()
///   asm("... %laneid" : ...)     see inline_ptx.h
///   extern __shared__ int a[5]   __shared__ int a[5]
///   __device__ __shared__ int a  __shared__ int a
///   f(__device__ int* p)         f(int* p)
///   main() {                     int main() {
///   __device__ T() = default     T() = default
///   #pragma unroll               dropped where no loop follows; a count that is no positive constant means 1
Tokens rewrite_tokens(const Tokens& tokens, clang::Preprocessor& preprocessor);

/// The marker that is put after each `__shared__` declaration.
inline constexpr const char* kEndOfShared = "__heddle_end_of_shared";

}  // namespace heddle::frontend
