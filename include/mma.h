// Warp matrix functions (wmma): a warp multiplies small matrices whose elements are spread over its lanes.
#pragma once

#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime.h"

#if defined(__CUDA__) && __HEDDLE_ARCH_AT_LEAST(700)
namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct s4;
struct u4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

namespace details {
// How a type of element is stored in a fragment, and in memory.
template <class Stored, int stored_per_unit = 1, class InMemory = Stored>
struct StoredAs {
  typedef Stored type;
  typedef InMemory in_memory;
  enum : int { per_unit = stored_per_unit };
};
template <class Element>
struct Storage : StoredAs<Element> {};
template <>
struct Storage<precision::tf32> : StoredAs<float> {};
template <>
struct Storage<experimental::precision::s4> : StoredAs<int, 8, void> {};
template <>
struct Storage<experimental::precision::u4> : StoredAs<unsigned, 8, void> {};
template <>
struct Storage<experimental::precision::b1> : StoredAs<unsigned, 32, void> {};

// Operands in half precision always take 16 elements, some of them copies.
template <class Use, int m, int n, int k, class Element>
struct ElementCount : std::integral_constant<int, std::is_same<Use, accumulator>::value ? m * n / 32
                                                  : std::is_same<Element, __half>::value
                                                      ? 16
                                                      : (std::is_same<Use, matrix_a>::value ? m : n) * k / 32> {};

template <class Layout>
using IsColumnMajor = std::is_same<Layout, col_major>;
}  // namespace details

template <class Use, int m, int n, int k, class Element, class Layout = void>
struct alignas(4) alignas(typename details::Storage<Element>::type) fragment {
  typedef typename details::Storage<Element>::type element_type;
  typedef element_type storage_element_type;
  enum {
    num_elements = details::ElementCount<Use, m, n, k, Element>::value,
    num_storage_elements = num_elements / details::Storage<Element>::per_unit
  };

  storage_element_type x[num_storage_elements];
};

template <class Use, int m, int n, int k, class Element, class Layout>
__HEDDLE_DEVICE void fill_fragment(fragment<Use, m, n, k, Element, Layout>& matrix,
                                   typename details::Storage<Element>::type const& value) {
#pragma unroll
  for (auto& unit : matrix.x) unit = value;
}

// The types narrower than a byte repeat the value through their one unit.
#define __HEDDLE_FILL(Element, k, mask, ones)                                                                  \
  template <class Use, class Layout>                                                                           \
  __HEDDLE_DEVICE void fill_fragment(fragment<Use, 8, 8, k, experimental::precision::Element, Layout>& matrix, \
                                     int value) {                                                              \
    matrix.x[0] = (value & (mask)) * (ones);                                                                   \
  }
__HEDDLE_FILL(s4, 32, 0xfU, 0x11111111U)
__HEDDLE_FILL(u4, 32, 0xfU, 0x11111111U)
__HEDDLE_FILL(b1, 128, 1U, 0xffffffffU)
#undef __HEDDLE_FILL

// In these, `Word` is the type through which clang's builtin sees registers and memory.
#define __HEDDLE_LOAD(use, m, n, k, Element, Word, builtin)                                                  \
  template <class Layout>                                                                                    \
  __HEDDLE_DEVICE void load_matrix_sync(fragment<use, m, n, k, Element, Layout>& matrix,                     \
                                        const details::Storage<Element>::in_memory* from, unsigned stride) { \
    builtin((Word*)matrix.x, (const Word*)from, stride, details::IsColumnMajor<Layout>::value);              \
  }

#define __HEDDLE_OPERANDS(m, n, k, Element, Word, prefix, suffix)        \
  __HEDDLE_LOAD(matrix_a, m, n, k, Element, Word, prefix##_ld_a##suffix) \
  __HEDDLE_LOAD(matrix_b, m, n, k, Element, Word, prefix##_ld_b##suffix)

#define __HEDDLE_ACCUMULATOR(m, n, k, Element, Word, load, store)                                             \
  __HEDDLE_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, Element>& matrix, const Element* from, \
                                        unsigned stride, layout_t layout) {                                   \
    if (layout == mem_row_major) return load((Word*)matrix.x, (const Word*)from, stride, 0);                  \
    load((Word*)matrix.x, (const Word*)from, stride, 1);                                                      \
  }                                                                                                           \
  __HEDDLE_DEVICE void store_matrix_sync(Element* to, const fragment<accumulator, m, n, k, Element>& matrix,  \
                                         unsigned stride, layout_t layout) {                                  \
    if (layout == mem_row_major) return store((Word*)to, (Word*)matrix.x, stride, 0);                         \
    store((Word*)to, (Word*)matrix.x, stride, 1);                                                             \
  }

// d = a b + c. Saturation of floating-point results was dropped from PTX, so `can_saturate` is for integers.
#define __HEDDLE_MULTIPLY(m, n, k, Element, Word, Result, ResultWord, Addend, AddendWord, builtin, can_saturate) \
  template <class LayoutA, class LayoutB>                                                                        \
  __HEDDLE_DEVICE void mma_sync(fragment<accumulator, m, n, k, Result>& d,                                       \
                                const fragment<matrix_a, m, n, k, Element, LayoutA>& a,                          \
                                const fragment<matrix_b, m, n, k, Element, LayoutB>& b,                          \
                                const fragment<accumulator, m, n, k, Addend>& c __HEDDLE_FLAG_##can_saturate) {  \
    constexpr int layouts = 2 * details::IsColumnMajor<LayoutA>::value + details::IsColumnMajor<LayoutB>::value; \
    if (__HEDDLE_SATURATES_##can_saturate) {                                                                     \
      return builtin((ResultWord*)d.x, (Word*)a.x, (Word*)b.x, (AddendWord*)c.x, layouts, can_saturate);         \
    }                                                                                                            \
    builtin((ResultWord*)d.x, (Word*)a.x, (Word*)b.x, (AddendWord*)c.x, layouts, 0);                             \
  }
#define __HEDDLE_FLAG_0
#define __HEDDLE_FLAG_1 , bool saturate = false
#define __HEDDLE_SATURATES_0 false
#define __HEDDLE_SATURATES_1 saturate

#define __HEDDLE_HALF(m, n, k, prefix)                                                       \
  __HEDDLE_OPERANDS(m, n, k, __half, int, prefix, )                                          \
  __HEDDLE_ACCUMULATOR(m, n, k, __half, int, prefix##_ld_c_f16, prefix##_st_c_f16)           \
  __HEDDLE_ACCUMULATOR(m, n, k, float, float, prefix##_ld_c_f32, prefix##_st_c_f32)          \
  __HEDDLE_MULTIPLY(m, n, k, __half, int, __half, int, __half, int, prefix##_mma_f16f16, 0)  \
  __HEDDLE_MULTIPLY(m, n, k, __half, int, __half, int, float, float, prefix##_mma_f16f32, 0) \
  __HEDDLE_MULTIPLY(m, n, k, __half, int, float, float, __half, int, prefix##_mma_f32f16, 0) \
  __HEDDLE_MULTIPLY(m, n, k, __half, int, float, float, float, float, prefix##_mma_f32f32, 0)

#define __HEDDLE_INTEGERS(m, n, k, Signed, Unsigned, prefix, bits)                     \
  __HEDDLE_OPERANDS(m, n, k, Signed, int, prefix, _s##bits)                            \
  __HEDDLE_OPERANDS(m, n, k, Unsigned, int, prefix, _u##bits)                          \
  __HEDDLE_ACCUMULATOR(m, n, k, int, int, prefix##_ld_c, prefix##_st_c_i32)            \
  __HEDDLE_MULTIPLY(m, n, k, Signed, int, int, int, int, int, prefix##_mma_s##bits, 1) \
  __HEDDLE_MULTIPLY(m, n, k, Unsigned, int, int, int, int, int, prefix##_mma_u##bits, 1)

#define __HEDDLE_INTO_FLOAT(m, n, k, Element, prefix) \
  __HEDDLE_OPERANDS(m, n, k, Element, int, prefix, )  \
  __HEDDLE_MULTIPLY(m, n, k, Element, int, float, float, float, float, prefix##_mma_f32, 0)

__HEDDLE_HALF(16, 16, 16, __hmma_m16n16k16)
__HEDDLE_HALF(32, 8, 16, __hmma_m32n8k16)
__HEDDLE_HALF(8, 32, 16, __hmma_m8n32k16)

#if __HEDDLE_ARCH_AT_LEAST(720)
__HEDDLE_INTEGERS(16, 16, 16, signed char, unsigned char, __imma_m16n16k16, 8)
__HEDDLE_INTEGERS(32, 8, 16, signed char, unsigned char, __imma_m32n8k16, 8)
__HEDDLE_INTEGERS(8, 32, 16, signed char, unsigned char, __imma_m8n32k16, 8)
#endif

#if __HEDDLE_ARCH_AT_LEAST(750)
__HEDDLE_INTEGERS(8, 8, 32, experimental::precision::s4, experimental::precision::u4, __imma_m8n8k32, 4)
__HEDDLE_OPERANDS(8, 8, 128, experimental::precision::b1, int, __bmma_m8n8k128, _b1)
__HEDDLE_ACCUMULATOR(8, 8, 128, int, int, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)

__HEDDLE_DEVICE void bmma_sync(fragment<accumulator, 8, 8, 128, int>& d,
                               const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& a,
                               const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& b,
                               const fragment<accumulator, 8, 8, 128, int>& c,
                               experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                               experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  if (operation == experimental::bmmaBitOpXOR)
    return __bmma_m8n8k128_mma_xor_popc_b1(d.x, (int*)a.x, (int*)b.x, c.x, 1);
#if __HEDDLE_ARCH_AT_LEAST(800)
  __bmma_m8n8k128_mma_and_popc_b1(d.x, (int*)a.x, (int*)b.x, c.x, 1);
#else
  __assert_fail("bmmaBitOpAND needs -arch=sm_80", __FILE__, __LINE__, __func__);
#endif
}
#endif

#if __HEDDLE_ARCH_AT_LEAST(800)
__HEDDLE_INTO_FLOAT(16, 16, 16, __nv_bfloat16, __mma_bf16_m16n16k16)
__HEDDLE_INTO_FLOAT(32, 8, 16, __nv_bfloat16, __mma_bf16_m32n8k16)
__HEDDLE_INTO_FLOAT(8, 32, 16, __nv_bfloat16, __mma_bf16_m8n32k16)
__HEDDLE_INTO_FLOAT(16, 16, 8, precision::tf32, __mma_tf32_m16n16k8)
__HEDDLE_ACCUMULATOR(16, 16, 8, float, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
__HEDDLE_OPERANDS(8, 8, 4, double, double, __dmma_m8n8k4, )
__HEDDLE_ACCUMULATOR(8, 8, 4, double, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__HEDDLE_MULTIPLY(8, 8, 4, double, double, double, double, double, double, __dmma_m8n8k4_mma_f64, 0)

__HEDDLE_DEVICE float __float_to_tf32(float x) { return __int_as_float(__nvvm_f2tf32_rna(x)); }
#endif

#undef __HEDDLE_LOAD
#undef __HEDDLE_OPERANDS
#undef __HEDDLE_ACCUMULATOR
#undef __HEDDLE_MULTIPLY
#undef __HEDDLE_FLAG_0
#undef __HEDDLE_FLAG_1
#undef __HEDDLE_SATURATES_0
#undef __HEDDLE_SATURATES_1
#undef __HEDDLE_HALF
#undef __HEDDLE_INTEGERS
#undef __HEDDLE_INTO_FLOAT

}  // namespace wmma
}  // namespace nvcuda
#endif
