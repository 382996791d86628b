#!/usr/bin/env python3
"""Derives the polynomials with which the random number generators skip ahead.

    python3 derive_jumps.py | clang-format --assume-filename=jumps.h > include/heddle/random/jumps.h

A linear generator's step T satisfies its characteristic polynomial, so T^n is (x^n mod that polynomial) applied to T.
"""

WORD = 2**32 - 1
DEGREE = 160


def xorshift_bits(count: int) -> list[int]:
    v, bits = [1, 2, 3, 4, 5], []
    for _ in range(count):
        t = v[0] ^ v[0] >> 2
        v = [*v[1:], (v[4] ^ v[4] << 4 ^ t ^ t << 1) & WORD]
        bits.append(v[4] & 1)
    return bits


def characteristic_polynomial(bits: list[int]) -> int:
    """Berlekamp and Massey's algorithm. Bit k of a polynomial is the coefficient of x^k."""
    current, previous, length, window = 1, 1, 0, 0
    for index, bit in enumerate(bits):
        window, previous = window << 1 | bit, previous << 1
        if (current & window).bit_count() % 2:
            if 2 * length <= index:
                current, previous, length = current ^ previous, current, index + 1 - length
            else:
                current ^= previous
    return int(f"{current:0{length + 1}b}"[::-1], 2)


def multiply_bits(a: int, b: int, modulus: int) -> int:
    product = 0
    for k in reversed(range(DEGREE)):
        product = product << 1 ^ (a if b >> k & 1 else 0)
        product ^= modulus if product >> DEGREE else 0
    return product


def print_xorwow() -> None:
    modulus = characteristic_polynomial(xorshift_bits(2 * DEGREE))
    powers = [2]
    while len(powers) < 67 + 64:
        powers.append(multiply_bits(powers[-1], powers[-1], modulus))
    rows = []
    for k in [*range(0, 64, 2), *range(67, 67 + 64, 2)]:
        for jump in (powers[k], powers[k + 1], multiply_bits(powers[k], powers[k + 1], modulus)):
            rows += [f"{jump >> 32 * word & WORD:#010x}" for word in range(5)]
    print("// The five words of the jump by `digit` 4^`place` draws, or from place 32 on, subsequences of 2^67 draws.")
    print("__HEDDLE_HOST_DEVICE const unsigned* xorwow_jump(int place, unsigned digit) {")
    print(f"static const unsigned words[] = {{{', '.join(rows)}}};\nreturn words + 5 * (3 * place + digit - 1);\n}}\n")


def cubic_power(doublings: int, reduction: list[int], modulus: int) -> str:
    """x^(2^doublings), where `reduction` is x^3."""
    power = [0, 1, 0]
    for _ in range(doublings):
        square = [sum(a * power[k - i] for i, a in enumerate(power) if 0 <= k - i < 3) for k in range(5)]
        for k in (4, 3):
            for i, coefficient in enumerate(reduction):
                square[k - 3 + i] += square[k] * coefficient
        power = [coefficient % modulus for coefficient in square[:3]]
    return "{" + ", ".join(f"{coefficient}U" for coefficient in power) + "}"


def print_mrg() -> None:
    print("// MRG32k3a's jumps by 2^76 and 2^127 draws, for each of its two recurrences.")
    print("struct MrgJump { uint3 first, second; };")
    for name, doublings in (("subsequence", 76), ("sequence", 127)):
        first = cubic_power(doublings, [-810728, 1403580, 0], 4294967087)
        second = cubic_power(doublings, [-1370589, 0, 527612], 4294944443)
        print(f"__HEDDLE_HOST_DEVICE MrgJump mrg_{name}() {{ return {{{first}, {second}}}; }}")


if __name__ == "__main__":
    print(
        '// Written by derive_jumps.py.\n#pragma once\n\n#include "../../vector_types.h"\n#include "../attributes.h"\n'
    )
    print("namespace __heddle {\n")
    print_xorwow()
    print_mrg()
    print("\n}  // namespace __heddle")
