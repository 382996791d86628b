#include "logarithm.h"

namespace heddle::devicelib {

// factor log(1 + f) + addend
template <class Real>
HEDDLE_INLINE Real scaled_log1p(Real f, Pair<Real> factor, Like<Real> addend) {
  return fma(f, factor.high, fma(log_tail(f, -0.0), factor.high, fma(f, factor.low, addend)));
}

template <class Real>
HEDDLE_INLINE Real log2(Real x) {
  auto [exponent, f] = split_octaves(x);
  return with_special_logs(x, exponent + scaled_log1p(f, Constants<Real>::log2_e, -0.0));
}

template <class Real>
HEDDLE_INLINE Real log10(Real x) {
  using C = Constants<Real>;
  auto [exponent, f] = split_octaves(x);
  return with_special_logs(x, fma(exponent, C::log10_2.high, scaled_log1p(f, C::log10_e, exponent * C::log10_2.low)));
}

HEDDLE_EXPORT_UNARY(log)
HEDDLE_EXPORT_UNARY(log2)
HEDDLE_EXPORT_UNARY(log10)
HEDDLE_EXPORT_UNARY(log1p)

}  // namespace heddle::devicelib
