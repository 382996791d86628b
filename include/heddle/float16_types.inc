// A 16-bit floating-point type and its pair. See float16.inc.

struct __HEDDLE_OTHER;

struct __align__(2) __HEDDLE_ONE {
  __HEDDLE_ONE() = default;
  __HEDDLE_HOST_DEVICE constexpr __HEDDLE_ONE(const __HEDDLE_ONE_RAW& raw) : __x(raw.x) {}
  __HEDDLE_HOST_DEVICE __HEDDLE_ONE& operator=(const __HEDDLE_ONE_RAW& raw) { return __x = raw.x, *this; }
  __HEDDLE_HOST_DEVICE volatile __HEDDLE_ONE& operator=(const __HEDDLE_ONE_RAW& raw) volatile {
    return __x = raw.x, *this;
  }
  __HEDDLE_HOST_DEVICE volatile __HEDDLE_ONE& operator=(const volatile __HEDDLE_ONE_RAW& raw) volatile {
    return __x = raw.x, *this;
  }
  __HEDDLE_HOST_DEVICE operator __HEDDLE_ONE_RAW() const { return __HEDDLE_ONE_RAW{__x}; }
  __HEDDLE_HOST_DEVICE operator __HEDDLE_ONE_RAW() const volatile { return __HEDDLE_ONE_RAW{__x}; }

#if defined(__HEDDLE_WITH_CONVERSIONS)
#define __HEDDLE_FROM(Number)                                                                      \
  __HEDDLE_HOST_DEVICE __HEDDLE_ONE(Number value)                                                  \
      : __x(__HEDDLE_FORMAT::from_float(__heddle::to_odd_float(value), __heddle::Rounding::rn)) {} \
  __HEDDLE_HOST_DEVICE __HEDDLE_ONE& operator=(Number value) { return __x = __HEDDLE_ONE(value).__x, *this; }
#define __HEDDLE_TO(Integer)                                                                      \
  __HEDDLE_HOST_DEVICE operator Integer() const {                                                 \
    return __heddle::to_integer<Integer>(__HEDDLE_FORMAT::to_float(__x), __heddle::Rounding::rz); \
  }
#define __HEDDLE_TO_AND_FROM(Signed) \
  __HEDDLE_FROM(Signed) __HEDDLE_FROM(unsigned Signed) __HEDDLE_TO(Signed) __HEDDLE_TO(unsigned Signed)
  __HEDDLE_FROM(float)
  __HEDDLE_FROM(double)
  __HEDDLE_TO_AND_FROM(short)
  __HEDDLE_TO_AND_FROM(int)
  __HEDDLE_TO_AND_FROM(long)
  __HEDDLE_TO_AND_FROM(long long)
  __HEDDLE_TO(char)
  __HEDDLE_TO(signed char)
  __HEDDLE_TO(unsigned char)
#undef __HEDDLE_FROM
#undef __HEDDLE_TO
#undef __HEDDLE_TO_AND_FROM

  __HEDDLE_HOST_DEVICE operator float() const { return __HEDDLE_FORMAT::to_float(__x); }
  __HEDDLE_HOST_DEVICE constexpr operator bool() const { return (__x & 0x7fff) != 0; }

  template <class Other, class = typename std::enable_if<std::is_same<Other, __HEDDLE_OTHER>::value>::type>
  __HEDDLE_HOST_DEVICE explicit __HEDDLE_ONE(Other other) : __HEDDLE_ONE(static_cast<float>(other)) {}
#endif

 protected:
  unsigned short __x;
};

struct __align__(4) __HEDDLE_TWO {
  __HEDDLE_ONE x, y;

  __HEDDLE_TWO() = default;
  __HEDDLE_HOST_DEVICE constexpr __HEDDLE_TWO(const __HEDDLE_ONE& low, const __HEDDLE_ONE& high) : x(low), y(high) {}
  __HEDDLE_HOST_DEVICE constexpr __HEDDLE_TWO(const __HEDDLE_TWO_RAW& raw)
      : x(__HEDDLE_ONE_RAW{raw.x}), y(__HEDDLE_ONE_RAW{raw.y}) {}
  __HEDDLE_HOST_DEVICE operator __HEDDLE_TWO_RAW() const { return __heddle::same_bits<__HEDDLE_TWO_RAW>(*this); }
};

namespace __heddle {
__HEDDLE_HOST_DEVICE unsigned short bits_of(__HEDDLE_ONE a) { return same_bits<unsigned short>(a); }
__HEDDLE_HOST_DEVICE unsigned bits_of(__HEDDLE_TWO a) { return same_bits<unsigned>(a); }
__HEDDLE_HOST_DEVICE float widen(__HEDDLE_ONE a) { return __HEDDLE_FORMAT::to_float(bits_of(a)); }
}  // namespace __heddle
