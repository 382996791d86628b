// Numbers of twice the precision, held as an unevaluated sum.
#pragma once

#include "real.h"

namespace heddle::devicelib {

template <class Real>
struct Pair {
  Real high, low;
};

template <class Real>
HEDDLE_INLINE Pair<Real> exact_product(Real a, Like<Real> b) {
  Real high = a * b;
  return {high, fma(a, b, -high)};
}

// Requires that `large` is zero or at least as large as `small`.
template <class Real>
HEDDLE_INLINE Pair<Real> exact_ordered_sum(Like<Real> large, Real small) {
  Real high = large + small;
  return {high, (large - high) + small};
}

template <class Real>
HEDDLE_INLINE Pair<Real> exact_sum(Real a, Like<Real> b) {
  Real high = a + b;
  Real b_taken = high - a;
  return {high, (a - (high - b_taken)) + (b - b_taken)};
}

template <class Real>
HEDDLE_INLINE Pair<Real> operator+(Pair<Real> a, Pair<Real> b) {
  Pair<Real> sum = exact_sum(a.high, b.high);
  return exact_ordered_sum(sum.high, sum.low + (a.low + b.low));
}

template <class Real>
HEDDLE_INLINE Pair<Real> operator*(Pair<Real> a, Like<Real> b) {
  Pair<Real> product = exact_product(a.high, b);
  return {product.high, fma(a.low, b, product.low)};
}

template <class Real>
HEDDLE_INLINE Pair<Real> operator*(Pair<Real> a, Pair<Real> b) {
  Pair<Real> product = a * b.high;
  return {product.high, fma(a.high, b.low, product.low)};
}

template <class Real>
HEDDLE_INLINE Pair<Real> operator/(Pair<Real> a, Like<Real> b) {
  Real quotient = a.high / b;
  return {quotient, (fma(-quotient, b, a.high) + a.low) / b};
}

template <class Real>
HEDDLE_INLINE Real collapse(Pair<Real> x) {
  return x.high + x.low;
}

}  // namespace heddle::devicelib
