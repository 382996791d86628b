// An argument of a library's function, with what its declared type says about it.
//
// The libraries have well over a thousand functions, most of them one routine in several precisions and forms. Each
// turns its arguments into words, so that a routine is compiled once, and learns from the words which form it serves.
#pragma once

#include <cuComplex.h>
#include <driver_types.h>

#include <array>
#include <bit>
#include <span>

#include "libraries/common/elements.h"

struct __half;
struct __nv_bfloat16;

namespace heddle::libraries {

struct Handle;

template <class T>
inline constexpr cudaDataType kTypeOf =
    std::is_same_v<T, float>                                                     ? CUDA_R_32F
    : std::is_same_v<T, double>                                                  ? CUDA_R_64F
    : std::is_same_v<T, cuComplex>                                               ? CUDA_C_32F
    : std::is_same_v<T, cuDoubleComplex>                                         ? CUDA_C_64F
    : std::is_same_v<T, __half>                                                  ? CUDA_R_16F
    : std::is_same_v<T, __nv_bfloat16>                                           ? CUDA_R_16BF
    : std::is_same_v<T, uint8_t>                                                 ? CUDA_R_8U
    : std::is_same_v<T, int> || std::is_same_v<T, unsigned> || std::is_enum_v<T> ? CUDA_R_32I
    : std::is_same_v<T, int64_t> || std::is_same_v<T, size_t>                    ? CUDA_R_64I
                                                                                 : kUntyped;

/// A library specialises this for the struct that its handles point to, which derives from `Handle`.
template <class T>
inline constexpr bool kIsHandle = false;

struct Word {
  enum class Kind : uint8_t {
    Integer,
    Stride,  ///< `long long`, which the libraries keep for the distance between the members of a batch.
    Real,
    Complex,  ///< Passed by value. The word holds its address.
    DataType,
    Pointer,
    Pointers,  ///< To an array of pointers.
    Handle,
    Stream
  };

  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  Word(T value)
      : bits(uint64_t(value)),
        kind(std::is_same_v<T, long long>      ? Kind::Stride
             : std::is_same_v<T, cudaDataType> ? Kind::DataType
                                               : Kind::Integer) {}
  Word(float value) : bits(std::bit_cast<uint32_t>(value)), kind(Kind::Real), element(CUDA_R_32F) {}
  Word(double value) : bits(std::bit_cast<uint64_t>(value)), kind(Kind::Real), element(CUDA_R_64F) {}
  Word(const cuComplex& value) : Word(&value) { kind = Kind::Complex; }
  Word(const cuDoubleComplex& value) : Word(&value) { kind = Kind::Complex; }
  Word(cudaStream_t stream) : bits(reinterpret_cast<uintptr_t>(stream)), kind(Kind::Stream) {}

  template <class T>
  Word(T* pointer) : bits(reinterpret_cast<uintptr_t>(pointer)) {
    using Element = std::remove_pointer_t<T>;
    kind = kIsHandle<T> ? Kind::Handle : std::is_pointer_v<T> ? Kind::Pointers : Kind::Pointer;
    element = kTypeOf<std::remove_const_t<Element>>;
    is_const = std::is_const_v<Element>;
  }

  template <class T>
  T as() const {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(bits);
    } else {
      return T(bits);
    }
  }
  cudaDataType type() const { return cudaDataType(element); }

  uint64_t bits;
  Kind kind;
  uint8_t element = kUntyped;
  bool is_const = false;
};

/// The most that a function has, with the lengths that Fortran adds for its letters.
inline constexpr size_t kMostWords = 28;
/// What the registers for floating-point arguments hold.
using Reals = std::array<double, 4>;

/// Calls a C function that returns a `Returned`.
///
/// Assumes, as holds on Linux for x86-64 and aarch64, that floating-point arguments have registers of their own, that
/// every other takes one register or one 8-byte slot, and that a function ignores arguments beyond its own.
template <class Returned>
Returned call_with(void* function, const uint64_t (&integers)[kMostWords], Reals reals = {}) {
  return [&]<size_t... Index>(std::index_sequence<Index...>) {
    using Function = Returned (*)(double, double, double, double, decltype(uint64_t{Index})...);
    return reinterpret_cast<Function>(function)(reals[0], reals[1], reals[2], reals[3], integers[Index]...);
  }(std::make_index_sequence<kMostWords>());
}

}  // namespace heddle::libraries
