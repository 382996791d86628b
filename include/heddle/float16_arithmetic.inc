// Arithmetic, comparisons and math functions for a 16-bit floating-point type. See float16.inc.

#define __HEDDLE_OF_BITS(bits) __HEDDLE_NAME(__ushort_as_, )(bits)
#define __HEDDLE_NARROW(x) __HEDDLE_NAME(__float2, )(x)

// Returns what an instruction makes of `a`, and of `b`. `two` is 2 for pairs, and else empty.
#define __HEDDLE_BY_INSTRUCTION(mnemonic, two, operands, ...)              \
  auto bits = __heddle::bits_of(a);                                        \
  asm(#mnemonic "." __HEDDLE_PTX_TYPE __HEDDLE_TIMES##two " " operands ";" \
      : "=" __HEDDLE_REGISTER##two(bits)                                   \
      : __VA_ARGS__);                                                      \
  return __heddle::same_bits<decltype(a)>(bits)
#define __HEDDLE_TIMES ""
#define __HEDDLE_TIMES2 "x2"
#define __HEDDLE_REGISTER "h"
#define __HEDDLE_REGISTER2 "r"
#define __HEDDLE_OF_ONE(mnemonic, two) __HEDDLE_BY_INSTRUCTION(mnemonic, two, "%0, %1", __HEDDLE_REGISTER##two(bits))
#define __HEDDLE_OF_TWO(mnemonic, two)                                               \
  __HEDDLE_BY_INSTRUCTION(mnemonic, two, "%0, %1, %2", __HEDDLE_REGISTER##two(bits), \
                          __HEDDLE_REGISTER##two(__heddle::bits_of(b)))

// With no rounding named, the compiler may fuse a product into a sum (src/frontend/half_products.h).
#if defined(__HEDDLE_WITH_FUSING)
#define __HEDDLE_FUSIBLE(mnemonic, rounded, two) __HEDDLE_OF_TWO(mnemonic, two)
#else
#define __HEDDLE_FUSIBLE(mnemonic, rounded, two) return rounded(a, b)
#endif

// The operations that have an instruction for pairs.
#define __HEDDLE_BASICS(Type, two, suffix, signs)                                                                   \
  __HEDDLE_HOST_DEVICE Type __hadd##two##_rn(Type a, Type b) {                                                      \
    return __heddle::same_bits<Type>(__HEDDLE_ARITHMETIC::add##suffix(__heddle::bits_of(a), __heddle::bits_of(b))); \
  }                                                                                                                 \
  __HEDDLE_HOST_DEVICE Type __hsub##two##_rn(Type a, Type b) {                                                      \
    return __heddle::same_bits<Type>(                                                                               \
        __HEDDLE_ARITHMETIC::add##suffix(__heddle::bits_of(a), __heddle::bits_of(b) ^ (signs)));                    \
  }                                                                                                                 \
  __HEDDLE_HOST_DEVICE Type __hmul##two##_rn(Type a, Type b) {                                                      \
    return __heddle::same_bits<Type>(                                                                               \
        __HEDDLE_ARITHMETIC::multiply##suffix(__heddle::bits_of(a), __heddle::bits_of(b)));                         \
  }                                                                                                                 \
  __HEDDLE_HOST_DEVICE Type __hfma##two(Type a, Type b, Type c) {                                                   \
    return __heddle::same_bits<Type>(                                                                               \
        __HEDDLE_ARITHMETIC::fuse##suffix(__heddle::bits_of(a), __heddle::bits_of(b), __heddle::bits_of(c)));       \
  }                                                                                                                 \
  __HEDDLE_HOST_DEVICE Type __hadd##two(Type a, Type b) { __HEDDLE_FUSIBLE(add, __hadd##two##_rn, two); }           \
  __HEDDLE_HOST_DEVICE Type __hsub##two(Type a, Type b) { __HEDDLE_FUSIBLE(sub, __hsub##two##_rn, two); }           \
  __HEDDLE_HOST_DEVICE Type __hmul##two(Type a, Type b) { __HEDDLE_FUSIBLE(mul, __hmul##two##_rn, two); }           \
  __HEDDLE_HOST_DEVICE Type __hadd##two##_sat(Type a, Type b) { return __heddle::saturate(__hadd##two(a, b)); }     \
  __HEDDLE_HOST_DEVICE Type __hsub##two##_sat(Type a, Type b) { return __heddle::saturate(__hsub##two(a, b)); }     \
  __HEDDLE_HOST_DEVICE Type __hmul##two##_sat(Type a, Type b) { return __heddle::saturate(__hmul##two(a, b)); }     \
  __HEDDLE_HOST_DEVICE Type __hfma##two##_sat(Type a, Type b, Type c) {                                             \
    return __heddle::saturate(__hfma##two(a, b, c));                                                                \
  }                                                                                                                 \
  __HEDDLE_HOST_DEVICE Type __hfma##two##_relu(Type a, Type b, Type c) {                                            \
    return __heddle::rectify(__hfma##two(a, b, c));                                                                 \
  }

// A function of one value, and its twin for pairs.
#define __HEDDLE_UNARY(qualifiers, name, pair_name, result)       \
  qualifiers __HEDDLE_ONE name(__HEDDLE_ONE a) { return result; } \
  qualifiers __HEDDLE_TWO pair_name(__HEDDLE_TWO a) { return {name(a.x), name(a.y)}; }
#define __HEDDLE_BINARY(name, pair_name, result)                                            \
  __HEDDLE_HOST_DEVICE __HEDDLE_ONE name(__HEDDLE_ONE a, __HEDDLE_ONE b) { return result; } \
  __HEDDLE_HOST_DEVICE __HEDDLE_TWO pair_name(__HEDDLE_TWO a, __HEDDLE_TWO b) {             \
    return {name(a.x, b.x), name(a.y, b.y)};                                                \
  }

__HEDDLE_HOST_DEVICE bool __hisnan(__HEDDLE_ONE a) {
  return (__heddle::bits_of(a) & 0x7fffU) > __HEDDLE_FORMAT::infinity;
}
__HEDDLE_HOST_DEVICE int __hisinf(__HEDDLE_ONE a) {
  return (__heddle::bits_of(a) == __HEDDLE_FORMAT::infinity) -
         ((__heddle::bits_of(a) ^ 0x8000U) == __HEDDLE_FORMAT::infinity);
}
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __hisnan2(__HEDDLE_TWO a) {
  return __HEDDLE_NAME(__floats2, 2_rn)(__hisnan(a.x), __hisnan(a.y));
}

namespace __heddle {
// The value's place in the order of all values, with -0 before +0.
__HEDDLE_HOST_DEVICE int rank_of(__HEDDLE_ONE a) { return bits_of(a) & 0x8000 ? 0x7fff - bits_of(a) : bits_of(a); }
__HEDDLE_HOST_DEVICE __HEDDLE_ONE unless_nan(__HEDDLE_ONE a, unsigned short bits) {
  return __HEDDLE_OF_BITS(__hisnan(a) ? 0x7fff : bits);
}
__HEDDLE_HOST_DEVICE __HEDDLE_ONE number_of(__HEDDLE_ONE a, __HEDDLE_ONE b, bool prefer_a) {
  return __hisnan(a) ? unless_nan(b, bits_of(b)) : prefer_a || __hisnan(b) ? a : b;
}
__HEDDLE_UNARY(__HEDDLE_HOST_DEVICE, rectify, rectify, unless_nan(a, rank_of(a) < 0 ? 0 : bits_of(a)))
__HEDDLE_UNARY(__HEDDLE_HOST_DEVICE, saturate, saturate,
               __HEDDLE_OF_BITS(bits_of(a) > __HEDDLE_FORMAT::infinity ? 0U
                                : bits_of(a) > __HEDDLE_FORMAT::one    ? unsigned(__HEDDLE_FORMAT::one)
                                                                       : unsigned(bits_of(a))))
}  // namespace __heddle

__HEDDLE_BASICS(__HEDDLE_ONE, , , 0x8000)
__HEDDLE_BASICS(__HEDDLE_TWO, 2, _pair, 0x80008000)
__HEDDLE_BINARY(__hdiv, __h2div, __HEDDLE_NARROW(__heddle::widen(a) / __heddle::widen(b)))
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define __HEDDLE_SIGNS_AND_EXTREMES(Type, two)                                                   \
  __HEDDLE_HOST_DEVICE Type __hneg##two(Type a) { __HEDDLE_OF_ONE(neg, two); }                   \
  __HEDDLE_HOST_DEVICE Type __habs##two(Type a) { __HEDDLE_OF_ONE(abs, two); }                   \
  __HEDDLE_HOST_DEVICE Type __hmax##two(Type a, Type b) { __HEDDLE_OF_TWO(max, two); }           \
  __HEDDLE_HOST_DEVICE Type __hmin##two(Type a, Type b) { __HEDDLE_OF_TWO(min, two); }           \
  __HEDDLE_HOST_DEVICE Type __hmax##two##_nan(Type a, Type b) { __HEDDLE_OF_TWO(max.NaN, two); } \
  __HEDDLE_HOST_DEVICE Type __hmin##two##_nan(Type a, Type b) { __HEDDLE_OF_TWO(min.NaN, two); }
__HEDDLE_SIGNS_AND_EXTREMES(__HEDDLE_ONE, )
__HEDDLE_SIGNS_AND_EXTREMES(__HEDDLE_TWO, 2)
#undef __HEDDLE_SIGNS_AND_EXTREMES
#else
__HEDDLE_UNARY(__HEDDLE_HOST_DEVICE, __hneg, __hneg2, __heddle::unless_nan(a, __heddle::bits_of(a) ^ 0x8000))
__HEDDLE_UNARY(__HEDDLE_HOST_DEVICE, __habs, __habs2, __heddle::unless_nan(a, __heddle::bits_of(a) & 0x7fff))
__HEDDLE_BINARY(__hmax, __hmax2, __heddle::number_of(a, b, __heddle::rank_of(a) > __heddle::rank_of(b)))
__HEDDLE_BINARY(__hmin, __hmin2, __heddle::number_of(a, b, __heddle::rank_of(a) < __heddle::rank_of(b)))
__HEDDLE_BINARY(__hmax_nan, __hmax2_nan, __hisnan(a) || __hisnan(b) ? __HEDDLE_OF_BITS(0x7fff) : __hmax(a, b))
__HEDDLE_BINARY(__hmin_nan, __hmin2_nan, __hisnan(a) || __hisnan(b) ? __HEDDLE_OF_BITS(0x7fff) : __hmin(a, b))
#endif

// a b + c, for pairs that are complex numbers.
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __hcmadd(__HEDDLE_TWO a, __HEDDLE_TWO b, __HEDDLE_TWO c) {
  return __hfma2(__HEDDLE_TWO(__hneg(a.y), a.y), __lowhigh2highlow(b), __hfma2(__HEDDLE_TWO(a.x, a.x), b, c));
}

// The test is on the floats `x` and `y`. Names that end in `u` hold for a NaN too.
#define __HEDDLE_COMPARE(name, test)                                                                     \
  __HEDDLE_HOST_DEVICE bool __h##name(__HEDDLE_ONE a, __HEDDLE_ONE b) {                                  \
    float x = __heddle::widen(a), y = __heddle::widen(b);                                                \
    return test;                                                                                         \
  }                                                                                                      \
  __HEDDLE_HOST_DEVICE unsigned __h##name##2_mask(__HEDDLE_TWO a, __HEDDLE_TWO b) {                      \
    return (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000U : 0);                \
  }                                                                                                      \
  __HEDDLE_HOST_DEVICE __HEDDLE_TWO __h##name##2(__HEDDLE_TWO a, __HEDDLE_TWO b) {                       \
    return __heddle::same_bits<__HEDDLE_TWO>(__h##name##2_mask(a, b) & __HEDDLE_FORMAT::one * 0x10001U); \
  }                                                                                                      \
  __HEDDLE_HOST_DEVICE bool __hb##name##2(__HEDDLE_TWO a, __HEDDLE_TWO b) { return __h##name##2_mask(a, b) == ~0U; }
__HEDDLE_COMPARE(eq, x == y)
__HEDDLE_COMPARE(ne, x<y || x> y)
__HEDDLE_COMPARE(lt, x < y)
__HEDDLE_COMPARE(le, x <= y)
__HEDDLE_COMPARE(gt, x > y)
__HEDDLE_COMPARE(ge, x >= y)
__HEDDLE_COMPARE(equ, !(x < y || x > y))
__HEDDLE_COMPARE(neu, x != y)
__HEDDLE_COMPARE(ltu, !(x >= y))
__HEDDLE_COMPARE(leu, !(x > y))
__HEDDLE_COMPARE(gtu, !(x <= y))
__HEDDLE_COMPARE(geu, !(x < y))

#define __HEDDLE_ARITHMETIC_OPERATOR(Type, symbol, function)                                         \
  __HEDDLE_HOST_DEVICE Type operator symbol(const Type& a, const Type& b) { return function(a, b); } \
  __HEDDLE_HOST_DEVICE Type& operator symbol## = (Type & a, const Type& b) { return a = function(a, b); }
#define __HEDDLE_STEP_OPERATOR(Type, symbol, function, unit)                            \
  __HEDDLE_HOST_DEVICE Type& operator symbol(Type& a) { return a = function(a, unit); } \
  __HEDDLE_HOST_DEVICE Type operator symbol(Type& a, int) {                             \
    Type old = a;                                                                       \
    symbol a;                                                                           \
    return old;                                                                         \
  }
#define __HEDDLE_OPERATORS(Type, two, divide, compare, unit)                                             \
  __HEDDLE_ARITHMETIC_OPERATOR(Type, +, __hadd##two)                                                     \
  __HEDDLE_ARITHMETIC_OPERATOR(Type, -, __hsub##two)                                                     \
  __HEDDLE_ARITHMETIC_OPERATOR(Type, *, __hmul##two)                                                     \
  __HEDDLE_ARITHMETIC_OPERATOR(Type, /, divide)                                                          \
  __HEDDLE_STEP_OPERATOR(Type, ++, __hadd##two, unit)                                                    \
  __HEDDLE_STEP_OPERATOR(Type, --, __hsub##two, unit)                                                    \
  __HEDDLE_HOST_DEVICE Type operator+(const Type& a) { return a; }                                       \
  __HEDDLE_HOST_DEVICE Type operator-(const Type& a) { return __hneg##two(a); }                          \
  __HEDDLE_HOST_DEVICE bool operator==(const Type& a, const Type& b) { return compare##eq##two(a, b); }  \
  __HEDDLE_HOST_DEVICE bool operator!=(const Type& a, const Type& b) { return compare##neu##two(a, b); } \
  __HEDDLE_HOST_DEVICE bool operator<(const Type& a, const Type& b) { return compare##lt##two(a, b); }   \
  __HEDDLE_HOST_DEVICE bool operator<=(const Type& a, const Type& b) { return compare##le##two(a, b); }  \
  __HEDDLE_HOST_DEVICE bool operator>(const Type& a, const Type& b) { return compare##gt##two(a, b); }   \
  __HEDDLE_HOST_DEVICE bool operator>=(const Type& a, const Type& b) { return compare##ge##two(a, b); }
#if defined(__HEDDLE_WITH_OPERATORS)
__HEDDLE_OPERATORS(__HEDDLE_ONE, , __hdiv, __h, __HEDDLE_NARROW(1))
#endif
#if defined(__HEDDLE_WITH_PAIR_OPERATORS)
__HEDDLE_OPERATORS(__HEDDLE_TWO, 2, __h2div, __hb, __HEDDLE_NAME(__float2, 2_rn)(1))
#endif

#if defined(__CUDA__)
#define __HEDDLE_MATH(name, function) \
  __HEDDLE_UNARY(__HEDDLE_DEVICE, h##name, h2##name, __HEDDLE_NARROW(function(__heddle::widen(a))))
__HEDDLE_MATH(ceil, ceilf)
__HEDDLE_MATH(cos, cosf)
__HEDDLE_MATH(exp, expf)
__HEDDLE_MATH(exp10, exp10f)
__HEDDLE_MATH(exp2, exp2f)
__HEDDLE_MATH(floor, floorf)
__HEDDLE_MATH(log, logf)
__HEDDLE_MATH(log10, log10f)
__HEDDLE_MATH(log2, log2f)
__HEDDLE_MATH(rcp, __frcp_rn)
__HEDDLE_MATH(rint, rintf)
__HEDDLE_MATH(rsqrt, rsqrtf)
__HEDDLE_MATH(sin, sinf)
__HEDDLE_MATH(sqrt, sqrtf)
__HEDDLE_MATH(tanh, tanhf)
__HEDDLE_MATH(tanh_approx, tanhf)
__HEDDLE_MATH(trunc, truncf)
#undef __HEDDLE_MATH
#endif

#undef __HEDDLE_OF_BITS
#undef __HEDDLE_NARROW
#undef __HEDDLE_BY_INSTRUCTION
#undef __HEDDLE_TIMES
#undef __HEDDLE_TIMES2
#undef __HEDDLE_REGISTER
#undef __HEDDLE_REGISTER2
#undef __HEDDLE_OF_ONE
#undef __HEDDLE_OF_TWO
#undef __HEDDLE_FUSIBLE
#undef __HEDDLE_BASICS
#undef __HEDDLE_UNARY
#undef __HEDDLE_BINARY
#undef __HEDDLE_COMPARE
#undef __HEDDLE_ARITHMETIC_OPERATOR
#undef __HEDDLE_STEP_OPERATOR
#undef __HEDDLE_OPERATORS
