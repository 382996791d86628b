// The floating-point intrinsics: the hardware's approximations, and operations with a stated rounding.
#include "real.h"

namespace heddle::devicelib {

// One of clang's pair of builtins for float, as -ftz decides.
#define HEDDLE_BY_FTZ(keeping, flushing, ...) \
  (flushes_to_zero() ? __nvvm_##flushing(__VA_ARGS__) : __nvvm_##keeping(__VA_ARGS__))
#define HEDDLE_FLOAT(operation, ...) HEDDLE_BY_FTZ(operation##_f, operation##_ftz_f, __VA_ARGS__)

#define HEDDLE_FROM_FLOAT(Result, name, conversion) \
  Result name(float x) { return HEDDLE_BY_FTZ(conversion, conversion##_ftz, x); }
#define HEDDLE_CONVERT(Result, name, Operand, conversion) \
  Result name(Operand x) { return __nvvm_##conversion(x); }

// `suffix` is CUDA's name for the rounding, and `mode` is PTX's.
#define HEDDLE_ROUNDING(suffix, mode)                                                                \
  float __fadd_##suffix(float x, float y) { return HEDDLE_FLOAT(add_##mode, x, y); }                 \
  float __fsub_##suffix(float x, float y) { return HEDDLE_FLOAT(add_##mode, x, -y); }                \
  float __fmul_##suffix(float x, float y) { return HEDDLE_FLOAT(mul_##mode, x, y); }                 \
  float __fdiv_##suffix(float x, float y) { return HEDDLE_FLOAT(div_##mode, x, y); }                 \
  float __fmaf_##suffix(float x, float y, float z) { return HEDDLE_FLOAT(fma_##mode, x, y, z); }     \
  float __fmaf_ieee_##suffix(float x, float y, float z) {                                            \
    asm("fma." #mode ".f32 %0, %1, %2, %0;" : "+f"(z) : "f"(x), "f"(y));                             \
    return z;                                                                                        \
  }                                                                                                  \
  float __frcp_##suffix(float x) { return HEDDLE_FLOAT(rcp_##mode, x); }                             \
  float __fsqrt_##suffix(float x) { return HEDDLE_FLOAT(sqrt_##mode, x); }                           \
  double __dadd_##suffix(double x, double y) { return __nvvm_add_##mode##_d(x, y); }                 \
  double __dsub_##suffix(double x, double y) { return __nvvm_add_##mode##_d(x, -y); }                \
  double __dmul_##suffix(double x, double y) { return __nvvm_mul_##mode##_d(x, y); }                 \
  double __ddiv_##suffix(double x, double y) { return __nvvm_div_##mode##_d(x, y); }                 \
  double __fma_##suffix(double x, double y, double z) { return __nvvm_fma_##mode##_d(x, y, z); }     \
  double __drcp_##suffix(double x) { return __nvvm_rcp_##mode##_d(x); }                              \
  double __dsqrt_##suffix(double x) { return __nvvm_sqrt_##mode##_d(x); }                            \
  float __double2float_##suffix(double x) { return HEDDLE_BY_FTZ(d2f_##mode, d2f_##mode##_ftz, x); } \
  HEDDLE_FROM_FLOAT(int, __float2int_##suffix, f2i_##mode)                                           \
  HEDDLE_FROM_FLOAT(unsigned, __float2uint_##suffix, f2ui_##mode)                                    \
  HEDDLE_FROM_FLOAT(long long, __float2ll_##suffix, f2ll_##mode)                                     \
  HEDDLE_FROM_FLOAT(unsigned long long, __float2ull_##suffix, f2ull_##mode)                          \
  HEDDLE_CONVERT(int, __double2int_##suffix, double, d2i_##mode)                                     \
  HEDDLE_CONVERT(unsigned, __double2uint_##suffix, double, d2ui_##mode)                              \
  HEDDLE_CONVERT(long long, __double2ll_##suffix, double, d2ll_##mode)                               \
  HEDDLE_CONVERT(unsigned long long, __double2ull_##suffix, double, d2ull_##mode)                    \
  HEDDLE_CONVERT(float, __int2float_##suffix, int, i2f_##mode)                                       \
  HEDDLE_CONVERT(float, __uint2float_##suffix, unsigned, ui2f_##mode)                                \
  HEDDLE_CONVERT(float, __ll2float_##suffix, long long, ll2f_##mode)                                 \
  HEDDLE_CONVERT(float, __ull2float_##suffix, unsigned long long, ull2f_##mode)                      \
  HEDDLE_CONVERT(double, __ll2double_##suffix, long long, ll2d_##mode)                               \
  HEDDLE_CONVERT(double, __ull2double_##suffix, unsigned long long, ull2d_##mode)

extern "C" {
HEDDLE_ROUNDING(rn, rn)
HEDDLE_ROUNDING(rz, rz)
HEDDLE_ROUNDING(ru, rp)
HEDDLE_ROUNDING(rd, rm)

float __saturatef(float x) { return HEDDLE_FLOAT(saturate, x); }
float __fdividef(float x, float y) { return HEDDLE_FLOAT(div_approx, x, y); }
float __frsqrt_rn(float x) { return static_cast<float>(1 / sqrt<double>(x)); }

float __sinf(float x) { return HEDDLE_FLOAT(sin_approx, x); }
float __cosf(float x) { return HEDDLE_FLOAT(cos_approx, x); }
float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
float __log2f(float x) { return HEDDLE_FLOAT(lg2_approx, x); }
float __logf(float x) { return __log2f(x) * 0.693147181F; }
float __log10f(float x) { return __log2f(x) * 0.301029996F; }
float __expf(float x) { return HEDDLE_FLOAT(ex2_approx, x * 1.44269504F); }
float __exp10f(float x) { return HEDDLE_FLOAT(ex2_approx, x * 3.32192809F); }
float __powf(float x, float y) { return HEDDLE_FLOAT(ex2_approx, y * __log2f(x)); }
}

}  // namespace heddle::devicelib
