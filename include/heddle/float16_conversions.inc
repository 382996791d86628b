// Conversions and data movement for a 16-bit floating-point type. See float16.inc.

__HEDDLE_HOST_DEVICE __HEDDLE_ONE __HEDDLE_NAME(__ushort_as_, )(unsigned short bits) { return __HEDDLE_ONE_RAW{bits}; }
__HEDDLE_HOST_DEVICE __HEDDLE_ONE __HEDDLE_NAME(__short_as_, )(short bits) {
  return __heddle::same_bits<__HEDDLE_ONE>(bits);
}
__HEDDLE_HOST_DEVICE unsigned short __HEDDLE_NAME(__, _as_ushort)(__HEDDLE_ONE a) { return __heddle::bits_of(a); }
__HEDDLE_HOST_DEVICE short __HEDDLE_NAME(__, _as_short)(__HEDDLE_ONE a) { return __heddle::same_bits<short>(a); }

#define __HEDDLE_FROM(name, Number, mode)                                                                  \
  __HEDDLE_HOST_DEVICE __HEDDLE_ONE name(Number x) {                                                       \
    return __HEDDLE_NAME(                                                                                  \
        __ushort_as_, )(__HEDDLE_FORMAT::from_float(__heddle::to_odd_float(x), __heddle::Rounding::mode)); \
  }
#define __HEDDLE_TO(name, Integer, mode)                                                \
  __HEDDLE_HOST_DEVICE Integer name(__HEDDLE_ONE a) {                                   \
    return __heddle::to_integer<Integer>(__heddle::widen(a), __heddle::Rounding::mode); \
  }
#define __HEDDLE_TO_AND_FROM(word, Integer, mode)                   \
  __HEDDLE_FROM(__HEDDLE_NAME(__##word##2, _##mode), Integer, mode) \
  __HEDDLE_TO(__HEDDLE_NAME(__, 2##word##_##mode), Integer, mode)
#define __HEDDLE_ROUNDING(mode)                                \
  __HEDDLE_FROM(__HEDDLE_NAME(__float2, _##mode), float, mode) \
  __HEDDLE_TO_AND_FROM(short, short, mode)                     \
  __HEDDLE_TO_AND_FROM(ushort, unsigned short, mode)           \
  __HEDDLE_TO_AND_FROM(int, int, mode)                         \
  __HEDDLE_TO_AND_FROM(uint, unsigned, mode)                   \
  __HEDDLE_TO_AND_FROM(ll, long long, mode)                    \
  __HEDDLE_TO_AND_FROM(ull, unsigned long long, mode)
__HEDDLE_ROUNDING(rn)
__HEDDLE_ROUNDING(rz)
__HEDDLE_ROUNDING(ru)
__HEDDLE_ROUNDING(rd)
__HEDDLE_FROM(__HEDDLE_NAME(__float2, ), float, rn)
__HEDDLE_FROM(__HEDDLE_NAME(__double2, ), double, rn)
__HEDDLE_TO(__HEDDLE_NAME(__, 2char_rz), signed char, rz)
__HEDDLE_TO(__HEDDLE_NAME(__, 2uchar_rz), unsigned char, rz)
#undef __HEDDLE_FROM
#undef __HEDDLE_TO
#undef __HEDDLE_TO_AND_FROM
#undef __HEDDLE_ROUNDING

__HEDDLE_HOST_DEVICE float __HEDDLE_NAME(__, 2float)(__HEDDLE_ONE a) { return __heddle::widen(a); }
__HEDDLE_HOST_DEVICE float __low2float(__HEDDLE_TWO a) { return __heddle::widen(a.x); }
__HEDDLE_HOST_DEVICE float __high2float(__HEDDLE_TWO a) { return __heddle::widen(a.y); }
__HEDDLE_HOST_DEVICE float2 __HEDDLE_NAME(__, 22float2)(__HEDDLE_TWO a) {
  return float2{__low2float(a), __high2float(a)};
}
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(__floats2, 2_rn)(float low, float high) {
  return {__HEDDLE_NAME(__float2, )(low), __HEDDLE_NAME(__float2, )(high)};
}
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(__float2, 2_rn)(float x) {
  return __HEDDLE_NAME(__floats2, 2_rn)(x, x);
}
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(__float22, 2_rn)(float2 x) {
  return __HEDDLE_NAME(__floats2, 2_rn)(x.x, x.y);
}

__HEDDLE_HOST_DEVICE __HEDDLE_ONE __HEDDLE_NAME(__low2, )(__HEDDLE_TWO a) { return a.x; }
__HEDDLE_HOST_DEVICE __HEDDLE_ONE __HEDDLE_NAME(__high2, )(__HEDDLE_TWO a) { return a.y; }
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(make_, 2)(__HEDDLE_ONE low, __HEDDLE_ONE high) { return {low, high}; }
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(__halves2, 2)(__HEDDLE_ONE low, __HEDDLE_ONE high) {
  return {low, high};
}
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_TO_OWN_PAIR(__HEDDLE_ONE a) { return {a, a}; }
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(__low2, 2)(__HEDDLE_TWO a) { return {a.x, a.x}; }
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(__high2, 2)(__HEDDLE_TWO a) { return {a.y, a.y}; }
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(__lows2, 2)(__HEDDLE_TWO a, __HEDDLE_TWO b) { return {a.x, b.x}; }
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __HEDDLE_NAME(__highs2, 2)(__HEDDLE_TWO a, __HEDDLE_TWO b) { return {a.y, b.y}; }
__HEDDLE_HOST_DEVICE __HEDDLE_TWO __lowhigh2highlow(__HEDDLE_TWO a) { return {a.y, a.x}; }

#if defined(__CUDA__)
#define __HEDDLE_SHUFFLE(name, Lane, Type, Bits)                                                                \
  __HEDDLE_DEVICE Type name##_sync(unsigned mask, Type value, Lane lane, int width = 32) {                      \
    return __heddle::same_bits<Type>((Bits)name##_sync(mask, unsigned(__heddle::bits_of(value)), lane, width)); \
  }                                                                                                             \
  __HEDDLE_WITHOUT_MASK(name) __HEDDLE_DEVICE Type name(Type value, Lane lane, int width = 32) {                \
    return name##_sync(__activemask(), value, lane, width);                                                     \
  }
#define __HEDDLE_SHUFFLES(name, Lane) \
  __HEDDLE_SHUFFLE(name, Lane, __HEDDLE_ONE, unsigned short) __HEDDLE_SHUFFLE(name, Lane, __HEDDLE_TWO, unsigned)
__HEDDLE_SHUFFLES(__shfl, int)
__HEDDLE_SHUFFLES(__shfl_up, unsigned)
__HEDDLE_SHUFFLES(__shfl_down, unsigned)
__HEDDLE_SHUFFLES(__shfl_xor, int)
#undef __HEDDLE_SHUFFLE
#undef __HEDDLE_SHUFFLES
#endif
