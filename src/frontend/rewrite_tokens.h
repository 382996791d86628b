#pragma once

#include <vector>

#include "frontend/lessons.h"

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace heddle::frontend {

/// Turns the preprocessed tokens of a file in nvcc's dialect into ones that clang parses to the same meaning.
///   k<< <g, b>> >()              k<<<g, b>>>()
///   k<<<{2, 3}, b>>>()           k<<<dim3{2, 3}, b>>>()
///   asm("... %laneid" : ...)     asm("... %%laneid" : ...)
///   extern __shared__ int a[5]   __shared__ int a[5]
///   __device__ __shared__ int a  __shared__ int a
///   f(__device__ int* p)         f(int* p)
///   main() {                     int main() {
///   __device__ T() = default     T() = default
///   #pragma unroll               dropped where no loop follows; a count that is no positive constant means 1
///   template void k<int>()       template __attribute__((host, host)) void k<int>(), for the parser to correct
///
/// It also applies the `lessons`. Every token keeps its position, and a new one takes a neighbour's. `tokens` ends in
/// the end of the file.
std::vector<clang::Token> rewrite_tokens(const std::vector<clang::Token>& tokens, clang::Preprocessor& preprocessor,
                                         const Lessons& lessons);

/// The name of a typedef that is put after each `__shared__` declaration, so that ExecutionSpaces hears of its end.
inline constexpr const char* kEndOfShared = "__heddle_end_of_shared";

/// How far the two placeholder attributes of an explicit instantiation are from its `template`.
inline constexpr int kSpacePlaceholderOffsets[] = {4, 6};

/// Whether `token`, followed by the rest of its array, starts an explicit instantiation with such placeholders.
bool has_space_placeholders(const clang::Token* token);

}  // namespace heddle::frontend
