#!/usr/bin/env python3
"""Derives the math library's coefficients. Needs mpmath.

    python3 fit_polynomials.py | clang-format --assume-filename=coefficients.h > coefficients.h

Each polynomial gets the lowest degree that meets its tolerance. A fit is weighted least squares on Chebyshev points,
pushed towards minimax by Lawson's reweighting. Coefficients are rounded one at a time, lowest first, and the rest are
fitted again to absorb the rounding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped,import-not-found,unused-ignore]

Number = Any
Function = Callable[[Number], Number]
POINTS = 160
PRECISION = {"float": 24, "double": 53}
mp.mp.dps = 110


@dataclass
class Fit:
    """`weight` turns the polynomial's error into the result's relative error; `tolerance` is in half ulps."""

    name: str
    meaning: str
    target: Function
    weight: Function
    low: float
    high: float
    tolerance: float = 0.25


def erfcx(x: Number) -> Number:
    return mp.exp(x * x) * mp.erfc(x)


def scaled_erfcx(t: Number) -> Number:
    x = 4 * (1 + t) / (1 - t)
    return (1 + 2 * x) * erfcx(x)


def erfinv_ratio(w: Number) -> Number:
    """erfinv(y) / y, where w = -log(1 - y^2)."""
    y = mp.sqrt(-mp.expm1(-w))
    log_tail = -w - mp.log1p(y)
    return mp.findroot(lambda x: mp.log(mp.erfc(x)) - log_tail, mp.sqrt(w)) / y


def erfinv_far(v: Number) -> Number:
    w = mp.exp(v + 3)
    return erfinv_ratio(w) / mp.sqrt(w) - 1


def odd(name: str, function: Function, limit: float, tolerance: float = 0.25) -> Fit:
    return Fit(
        name,
        f"{name}(x) = x + x^3 P(x^2) for |x| <= {limit}",
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        0,
        limit**2,
        tolerance,
    )


def tanh_fits(real: str) -> list[Fit]:
    if real == "double":
        far = "tanh(x) = 1 + u P(u), where u = e^(-2 x) and x >= 1"
        return [odd("tanh", mp.tanh, 1), Fit("tanh_far", far, lambda u: -2 / (1 + u), abs, 0, 0.1354)]
    return [odd("tanh", mp.tanh, 0.175, 1.2)]


def fits(real: str) -> list[Fit]:
    erf_limit = 4 if real == "float" else 6
    seed = 0.5 if real == "float" else 2.0**32  # In double, Newton's method finishes the job.
    return [
        Fit(
            "exp",
            "e^r = 1 + r + r^2 P(r)",
            lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r * r / mp.exp(r),
            -0.347,
            0.347,
            0.1,
        ),
        Fit(
            "expm1",
            "the same, for the relative error of e^r - 1",
            lambda r: (mp.expm1(r) - r) / r**2,
            abs,
            -0.347,
            0.347,
            0.1,
        ),
        Fit("exp2", "2^r = 1 + r P(r)", lambda r: (2**r - 1) / r, lambda r: abs(r) / 2**r, -0.5, 0.5),
        Fit(
            "log",
            "log(1 + f) = f - f^2 / 2 + f^3 P(f)",
            lambda f: (mp.log1p(f) - f + f * f / 2) / f**3,
            lambda f: f**3 / mp.log1p(f),
            -0.293,
            0.4143,
        ),
        Fit(
            "atanh",
            "2 atanh(s) = 2 s + 2 s^3 / 3 + s^5 P(s^2)",
            lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2 - 2 * z / 3) / z**2,
            lambda z: z * z / 2,
            0,
            0.0295,
            0.0004,
        ),
        odd("sin", mp.sin, 0.81),
        Fit(
            "cos",
            "cos(x) = 1 - x^2 / 2 + x^4 P(x^2)",
            lambda z: (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2,
            lambda z: z * z * 1.4,
            0,
            0.81**2,
        ),
        odd("tan", mp.tan, 0.81, 0.5),
        odd("asin", mp.asin, 0.6),
        odd("atan", mp.atan, 1, 0.4),
        odd("sinh", mp.sinh, 1),
        *tanh_fits(real),
        Fit(
            "erf",
            "erf(x) = x + x P(x^2) for |x| <= 1",
            lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
            lambda z: 1,
            0,
            1,
            0.8,
        ),
        Fit(
            "erf_far",
            "erf(x) = 1 - e^P(x - 1) for x >= 1",
            lambda t: mp.log(mp.erfc(t + 1)),
            lambda t: max(mp.erfc(t + 1), 2.0 ** (2 - PRECISION[real])),
            0,
            erf_limit - 1,
        ),
        Fit(
            "erfcx",
            "(1 + 2 x) erfcx(x) = 1 + P((x - 4) / (x + 4))",
            lambda t: scaled_erfcx(t) - 1,
            lambda t: 1,
            -1,
            1,
            0.4,
        ),
        Fit(
            "erfinv",
            "erfinv(y) = y + y P(w) for w = -log(1 - y^2) <= 5",
            lambda w: erfinv_ratio(w) - 1,
            lambda w: 1 / erfinv_ratio(w),
            0,
            5,
            seed,
        ),
        Fit(
            "erfinv_far",
            "erfinv(y) = y sqrt(w) (1 + P(log(w) - 3)) for w >= 5",
            erfinv_far,
            lambda v: 1,
            -1.391,
            1.65 if real == "float" else 3.62,
            seed,
        ),
        Fit(
            "gamma",
            "1 / gamma(1 + f) = 1 + euler_gamma f + f^2 P(f)",
            lambda f: (mp.rgamma(1 + f) - 1 - mp.euler * f) / f**2,
            abs,
            -0.5,
            0.5,
            0.05,
        ),
    ]


def rounded(value: Number, bits: int) -> Number:
    with mp.workprec(bits):
        return +value


def solve(moments: list[Number], right: list[Number], fixed: list[Number]) -> list[Number]:
    """The least-squares coefficients, given the lowest ones."""
    free = range(len(fixed), len(right))
    matrix = mp.matrix([[moments[i + j] for j in free] for i in free])
    rest = mp.matrix([right[i] - sum(c * moments[i + j] for j, c in enumerate(fixed)) for i in free])
    return fixed + list(mp.lu_solve(matrix, rest))


def derive(fit: Fit, bits: int) -> list[Number]:
    middle, radius = (mp.mpf(fit.low) + fit.high) / 2, (mp.mpf(fit.high) - fit.low) / 2
    xs = [middle + radius * mp.cospi((i + mp.mpf(0.5)) / POINTS) for i in range(POINTS)]
    ys, weights = [fit.target(x) for x in xs], [fit.weight(x) for x in xs]
    powers = [[x**k for x in xs] for k in range(80)]
    tolerance = fit.tolerance * 2.0**-bits

    def errors(coefficients: list[Number]) -> list[Number]:
        return [abs(w * (mp.polyval(coefficients[::-1], x) - y)) for x, y, w in zip(xs, ys, weights, strict=True)]

    for size in range(2, 40):
        emphasis = [w * w for w in weights]
        for _ in range(5):
            moments = [mp.fdot(emphasis, powers[k]) for k in range(2 * size)]
            weighted = [e * y for e, y in zip(emphasis, ys, strict=True)]
            right = [mp.fdot(weighted, powers[k]) for k in range(size)]
            found = errors(solve(moments, right, []))
            if max(found) > 3 * tolerance:
                break
            emphasis = [e * error / tolerance for e, error in zip(emphasis, found, strict=True)]
        if max(found) <= tolerance:
            fixed: list[Number] = []
            for k in range(size):
                fixed.append(rounded(solve(moments, right, fixed)[k], bits))
            return fixed
    raise ValueError(f"no polynomial fits {fit.name}")


def literal(value: Number, real: str) -> str:
    return f"{float(value):.8e}F" if real == "float" else f"{float(value):.16e}"


def split(value: Number, real: str, sizes: list[int]) -> list[str]:
    """Numbers of the given sizes in bits whose sum is close to the value."""
    parts = []
    for size in sizes:
        part = rounded(value, size)
        parts.append(literal(part, real))
        value -= part
    return parts


def print_constants(real: str, bits: int) -> None:
    full, short = [bits, bits], [bits - (8 if real == "float" else 11), bits]
    print("// The high parts of the first two are short enough that a product with an exponent is exact.")
    for name, value, sizes in [
        ("ln_2", mp.ln2, short),
        ("log10_2", mp.log10(2), short),
        ("ln_10", mp.ln10, full),
        ("log2_e", 1 / mp.ln2, full),
        ("log10_e", 1 / mp.ln10, full),
        ("pi", mp.pi, full),
        ("euler_gamma", mp.euler, full),
        ("two_thirds", mp.mpf(2) / 3, full),
    ]:
        print(f"static constexpr Pair<{real}> {name} = {{{', '.join(split(+value, real, sizes))}}};")
    print(f"static constexpr {real} half_pi[] = {{{', '.join(split(mp.pi / 2, real, [bits] * 3))}}};")


def print_tables() -> None:
    chunks = [hex(int(mp.floor(2 / mp.pi * 2 ** (48 * (k + 1)))) % 2**48) for k in range(25)]
    print(
        f"// The bits of 2 / pi, 48 at a time.\nHEDDLE_TABLE double two_over_pi_chunks[] = {{{', '.join(chunks)}}};\n"
    )
    print("// The first three positive zeros of J0, J1, Y0 and Y1: the zero in two parts, and the slope there.")
    rows = []
    for function, find_zero in [(mp.besselj, mp.besseljzero), (mp.bessely, mp.besselyzero)]:
        for order in (0, 1):
            for zero in (find_zero(order, index) for index in (1, 2, 3)):
                slope = literal(function(order, zero, derivative=1), "double")
                rows.append(f"{{{', '.join(split(zero, 'double', [53, 53]))}, {slope}}},")
    print("HEDDLE_TABLE double bessel_zeros[12][3] = {", *rows, "};\n", sep="\n")


def main() -> None:
    print(
        '// Written by fit_polynomials.py. Coefficients start from the constant term.\n'
        '#pragma once\n\n#include "pair.h"\n'
    )
    print("namespace heddle::devicelib {\n\ntemplate <class Real>\nstruct Constants;\n")
    for real, bits in PRECISION.items():
        print(f"template <>\nstruct Constants<{real}> {{")
        print_constants(real, bits)
        for fit in fits(real):
            coefficients = ", ".join(literal(c, real) for c in derive(fit, bits))
            print(f"// {fit.meaning}\nstatic constexpr {real} {fit.name}[] = {{{coefficients}}};")
        print("};\n")
    with mp.workprec(1400):
        print_tables()
    print("}  // namespace heddle::devicelib")


if __name__ == "__main__":
    main()
