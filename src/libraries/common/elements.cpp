#include "libraries/common/elements.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cstring>
#include <limits>

namespace heddle::libraries {
namespace {

template <class Body>
void with_part(cudaDataType type, Body body) {
  switch (part_of(type)) {
    case CUDA_R_32F: return body(float());
    case CUDA_R_64F: return body(double());
    case CUDA_R_16F: return body(__half());
    case CUDA_R_16BF: return body(__nv_bfloat16());
    case CUDA_R_8F_E4M3: return body(__nv_fp8_e4m3());
    case CUDA_R_8F_E5M2: return body(__nv_fp8_e5m2());
    case CUDA_R_8I: return body(int8_t());
    case CUDA_R_8U: return body(uint8_t());
    case CUDA_R_32I: return body(int32_t());
    case CUDA_R_32U: return body(uint32_t());
    case CUDA_R_64I: return body(int64_t());
    default: return;
  }
}

template <class To, class From>
To converted(From value) {
  if constexpr (!std::is_integral_v<To> || std::is_integral_v<From>) {
    return To(value);
  } else if constexpr (sizeof(To) == 1) {
    using Limits = std::numeric_limits<To>;
    return To(std::clamp<long long>(std::llrint(value), Limits::min(), Limits::max()));
  } else {
    return To(std::llrint(value));
  }
}

/// The runs' steps count parts here.
void convert_parts(Run from, Run to, size_t count, size_t part) {
  with_part(from.type, [&]<class From>(From) {
    with_part(to.type, [&]<class To>(To) {
      if constexpr (std::is_floating_point_v<From> || std::is_floating_point_v<To> || std::is_same_v<From, To> ||
                    (std::is_integral_v<From> && std::is_integral_v<To>)) {
        const From* in = static_cast<const From*>(from.first) + part;
        To* out = static_cast<To*>(to.first) + part;
        for (size_t i = 0; i < count; ++i) out[i * to.step] = converted<To>(in[i * from.step]);
      }
    });
  });
}

}  // namespace

cudaDataType part_of(cudaDataType type) {
  switch (type) {
    case CUDA_C_32F: return CUDA_R_32F;
    case CUDA_C_64F: return CUDA_R_64F;
    case CUDA_C_16F: return CUDA_R_16F;
    case CUDA_C_16BF: return CUDA_R_16BF;
    case CUDA_C_8I: return CUDA_R_8I;
    default: return type;
  }
}

size_t bytes_of(cudaDataType type) {
  size_t bytes = 0;
  with_part(type, [&](auto part) { bytes = sizeof part; });
  return is_complex(type) ? 2 * bytes : bytes;
}

void convert(Run from, Run to, size_t count) {
  bool from_complex = is_complex(from.type), to_complex = is_complex(to.type);
  if (to_complex && !from_complex) {
    size_t bytes = bytes_of(to.type);
    for (size_t i = 0; i < count; ++i) std::memset(static_cast<char*>(to.first) + i * to.step * bytes, 0, bytes);
  }
  from.step <<= from_complex, to.step <<= to_complex;
  convert_parts(from, to, count, 0);
  if (from_complex && to_complex) convert_parts(from, to, count, 1);
}

std::complex<double> load(const void* element, cudaDataType type) {
  std::complex<double> value;
  convert({const_cast<void*>(element), type}, {&value, CUDA_C_64F}, 1);
  return value;
}

void store(std::complex<double> value, void* element, cudaDataType type) {
  convert({&value, CUDA_C_64F}, {element, type}, 1);
}

}  // namespace heddle::libraries
