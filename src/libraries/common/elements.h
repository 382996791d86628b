// The types of number that `cudaDataType` names, and conversions between them.
#pragma once

#include <library_types.h>

#include <complex>
#include <cstddef>
#include <cstdint>

namespace heddle::libraries {

/// What a `void*` points to.
inline constexpr auto kUntyped = cudaDataType(63);

/// 0 for a type that a CPU does not compute with.
size_t bytes_of(cudaDataType type);
/// The type of a complex number's parts. A real type is its own.
cudaDataType part_of(cudaDataType type);
inline bool is_complex(cudaDataType type) { return part_of(type) != type; }
inline bool is_double(cudaDataType type) { return part_of(type) == CUDA_R_64F; }

/// One of the four types that BLAS has.
inline cudaDataType blas_type(bool complex, bool twice) {
  return complex ? (twice ? CUDA_C_64F : CUDA_C_32F) : (twice ? CUDA_R_64F : CUDA_R_32F);
}
inline cudaDataType widened(cudaDataType type) { return blas_type(is_complex(type), is_double(type)); }

/// Elements that are `step` elements apart.
struct Run {
  void* first;
  cudaDataType type;
  size_t step = 1;
};

/// Rounds to nearest. 8-bit numbers saturate, and wider integers wrap.
/// Requires that the types are the same, or both integers, or that one is among BLAS's four.
void convert(Run from, Run to, size_t count);

std::complex<double> load(const void* element, cudaDataType type);
void store(std::complex<double> value, void* element, cudaDataType type);

/// Calls `body` with a zero of the type, which must be one of BLAS's four.
template <class Body>
void with_blas_type(cudaDataType type, Body body) {
  switch (type) {
    case CUDA_R_32F: return body(float());
    case CUDA_R_64F: return body(double());
    case CUDA_C_32F: return body(std::complex<float>());
    default: return body(std::complex<double>());
  }
}

template <class T>
T conjugate_if(bool wanted, T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return wanted ? std::conj(value) : value;
  }
}

/// The size of a number by which BLAS picks the largest.
template <class T>
auto taxicab_size(T value) {
  return std::abs(std::real(value)) + std::abs(std::imag(value));
}

}  // namespace heddle::libraries
