// flags: -O1
// The math API stays within the ULP bounds of the CUDA programming guide, against the host's long double, for ordinary
// arguments, for any bit pattern, and for zeros, infinities and NaN.
#include <cmath>
#include <random>

#include "Inputs/expect.h"

using Exact = long double;
const Exact kPi = acosl(-1), kRootTwo = sqrtl(2);

Exact exact_sinpi(Exact x) {
  Exact turn = remainderl(x, 2), size = fminl(fabsl(turn), 1 - fabsl(turn));
  return copysignl(sinl(kPi * size), size == 0 ? x : turn);
}
Exact exact_cospi(Exact x) { return sinl(kPi * (0.5L - fabsl(remainderl(x, 2)))); }
Exact exact_erfcx(Exact x) {
  if (!(x > 10)) return expl(x * x) * erfcl(x);
  Exact term = 1, sum = 1;
  for (int k = 1; k < 40; k++) sum += term *= -(2 * k - 1) / (2 * x * x);
  return sum / (x * sqrtl(kPi));
}

// The x in [0, 30] at which `is_past` starts to hold, by bisection of the exponent and then of the value.
template <class Test>
Exact boundary(Test is_past) {
  Exact low = ldexpl(1, -1100), high = 30;
  for (int step = 0; step < 76; step++) {
    Exact middle = step < 12 ? sqrtl(low * high) : (low + high) / 2;
    (is_past(middle) ? high : low) = middle;
  }
  return low;
}
Exact exact_erfinv(Exact y) {
  if (y == 0 || !(fabsl(y) < 1)) return y == 0 ? y : fabsl(y) == 1 ? y * INFINITY : NAN;
  return copysignl(boundary([&](Exact x) { return fabsl(y) < 0.5 ? erfl(x) > fabsl(y) : erfcl(x) < 1 - fabsl(y); }), y);
}
Exact exact_erfcinv(Exact y) {
  return y > 0 && y < 0.5 ? boundary([&](Exact x) { return erfcl(x) < y; }) : y < 0 ? NAN : exact_erfinv(1 - y);
}

// The call, its exact value, the bounds for float and double, and the range of ordinary arguments.
// clang-format off
#define FUNCTIONS(X)                                                                                              \
  X(sqrt(x), std::sqrt(T(x)), 0, 0, 0, 9)           X(rsqrt(x), 1 / sqrtl(x), 2, 1, 0, 9)                          \
  X(cbrt(x), cbrtl(x), 1, 1, -9, 9)                X(rcbrt(x), 1 / cbrtl(x), 1, 1, -9, 9)                         \
  X(pow(x, decltype(x)(3)), powl(x, 3), 4, 2, -99, 99) X(pow(x, decltype(x)(4)), powl(x, 4), 4, 2, -99, 99)    \
  X(hypot(x, y), hypotl(x, y), 3, 2, -9, 9)        X(pow(x, y), powl(x, y), 4, 2, 0, 20)                          \
  X(exp(x), expl(x), 2, 1, -110, 110)              X(exp2(x), exp2l(x), 2, 1, -160, 160)                          \
  X(exp10(x), exp10l(x), 2, 1, -50, 50)            X(expm1(x), expm1l(x), 1, 1, -3, 3)                            \
  X(log(x), logl(x), 1, 1, 0, 3)                   X(log2(x), log2l(x), 1, 1, 0, 3)                               \
  X(log10(x), log10l(x), 2, 1, 0, 3)               X(log1p(x), log1pl(x), 1, 1, -1, 2)                            \
  X(sin(x), sinl(x), 2, 2, -20, 20)                X(cos(x), cosl(x), 2, 2, -20, 20)                              \
  X(tan(x), tanl(x), 4, 2, -20, 20)                X(sinpi(x), exact_sinpi(x), 1, 2, -4, 4)                       \
  X(cospi(x), exact_cospi(x), 1, 2, -4, 4)         X(asin(x), asinl(x), 2, 2, -1, 1)                              \
  X(acos(x), acosl(x), 2, 2, -1, 1)                X(atan(x), atanl(x), 2, 2, -9, 9)                              \
  X(atan2(x, y), atan2l(x, y), 3, 2, -9, 9)        X(sinh(x), sinhl(x), 3, 2, -9, 9)                              \
  X(cosh(x), coshl(x), 2, 1, -9, 9)                X(tanh(x), tanhl(x), 2, 1, -4, 4)                              \
  X(asinh(x), asinhl(x), 3, 3, -9, 9)              X(acosh(x), acoshl(x), 4, 3, 1, 9)                             \
  X(atanh(x), atanhl(x), 3, 2, -1, 1)              X(erf(x), erfl(x), 2, 2, -5, 5)                                \
  X(erfc(x), erfcl(x), 4, 5, -3, 28)               X(erfinv(x), exact_erfinv(x), 2, 5, -1, 1)                     \
  X(erfcinv(x), exact_erfcinv(x), 4, 6, 0, 2)      X(erfcx(x), exact_erfcx(x), 4, 4, -5, 30)                      \
  X(normcdf(x), erfcl(-x / kRootTwo) / 2, 5, 5, -14, 6)                                                           \
  X(normcdfinv(x), 0 - kRootTwo * exact_erfcinv(2 * x), 5, 8, 0, 1)                                               \
  X(lgamma(fabs(x)), lgammal(fabsl(x)), 6, 4, 0, 9) X(tgamma(x), tgammal(x), 5, 10, -30, 40)                      \
  X(fmod(x, y), fmodl(x, y), 0, 0, -99, 99)        X(remainder(x, y), remainderl(x, y), 0, 0, -99, 99)            \
  X(fdim(x, y), std::fdim(T(x), T(y)), 0, 0, -9, 9) X(nextafter(x, y), std::nextafter(T(x), T(y)), 0, 0, -9, 9)   \
  X(ldexp(x, -140), ldexpl(x, -140), 0, 0, -9, 9)  X(logb(x), logbl(x), 0, 0, -9, 9)                              \
  X(round(x), roundl(x), 0, 0, -9, 9)              X(rint(x), rintl(x), 0, 0, -9, 9)                              \
  X(floor(x), floorl(x), 0, 0, -9, 9)              X(x / y, T(x) / T(y), 0, 0, -9, 9)
// clang-format on

constexpr int kSamples = 1024;

template <class T>
__global__ void evaluate(int function, const T* xs, const T* ys, T* results) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, index = 0;
  T x = xs[i], y = ys[i];
#define CALL(call, ...) \
  if (function == index++) results[i] = call;
  FUNCTIONS(CALL)
}

template <class T>
bool is_within(T got, T best, int ulps) {
  if (std::isnan(best)) return std::isnan(got);
  if (got == 0 && best == 0) return std::signbit(got) == std::signbit(best);
  for (; ulps > 0; ulps--) got = std::nextafter(got, best);
  return got == best;
}

template <class T>
void check_functions(const char* type) {
  using Limits = std::numeric_limits<T>;
  const T special[] = {0, -T(0), 1, -1, 2, -3, 0.5, Limits::denorm_min(), Limits::max(), INFINITY, -INFINITY, NAN};
  constexpr int kSpecial = sizeof special / sizeof(T);
  T *xs = managed_zeros<T>(kSamples), *ys = managed_zeros<T>(kSamples), *results = managed_zeros<T>(kSamples);
  std::mt19937_64 random(1);
  int function = 0, within = 0;
  auto check = [&](const char* call, Exact (*exact)(Exact, Exact), int ulps, double low, double high) {
    auto draw = [&](int i) {
      auto bits = random();
      T value = low + (high - low) * (bits * 0x1p-64);
      if (i % 3 == 0) memcpy(&value, &bits, sizeof value);
      return std::isnan(value) ? T(NAN) : value;
    };
    for (int i = 0; i < kSamples; i++) {
      xs[i] = i < kSpecial * kSpecial ? special[i % kSpecial] : draw(i);
      ys[i] = i < kSpecial * kSpecial ? special[i / kSpecial] : draw(i);
    }
    evaluate<<<kSamples / 64, 64>>>(function++, xs, ys, results);
    cudaDeviceSynchronize();
    for (int i = 0; i < kSamples; i++) {
      T best = exact(xs[i], ys[i]);
      if (is_within(results[i], best, ulps)) continue;
      printf("%s %s at x = %a, y = %a: %a, not %a\n", type, call, xs[i], ys[i], results[i], best);
      return;
    }
    within++;
  };
#define CHECK(call, exact, float_ulps, double_ulps, low, high) \
  check(#call, [](Exact x, Exact y) -> Exact { return exact; }, sizeof(T) == 4 ? float_ulps : double_ulps, low, high);
  FUNCTIONS(CHECK)
  printf("%s: %d of %d functions are within bounds\n", type, within, function);
}

int main() {
  check_functions<float>("float");
  check_functions<double>("double");
}
