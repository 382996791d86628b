"""The operands that every case draws on: columns of 64-bit cells, one cell for each thread.

In the first columns of a kind, the first threads meet every pair of edge values. The rest are seeded random values.
"""

import random
import struct
from functools import cache

THREADS = 1024
BLOCK = 256
POSITIONS = 4
EDGES = 24
FLOAT_LAYOUTS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
# `whole_` kinds fill their cells with small whole numbers, whose sums of products are exact in any order.
KINDS = ["b8", "b16", "b32", "b64", *FLOAT_LAYOUTS, "f16x2", "bf16x2", "noise", *(f"whole_{k}" for k in FLOAT_LAYOUTS)]


def float_value(kind: str, bits: int) -> float:
    if kind == "bf16":
        kind, bits = "f32", bits << 16
    code = {"f16": "e", "f32": "f", "f64": "d"}[kind]
    return float(struct.unpack_from("<" + code, struct.pack("<Q", bits))[0])


def float_bits(kind: str, value: float) -> int:
    if kind == "bf16":
        return float_bits("f32", value) >> 16
    try:
        return int.from_bytes(struct.pack("<" + {"f16": "e", "f32": "f", "f64": "d"}[kind], value), "little")
    except OverflowError:
        return float_bits(kind, value * float("inf"))


class Source:
    """Uses only `getrandbits`, whose sequence Python keeps from one release to the next."""

    def __init__(self, seed: str) -> None:
        self.bits = random.Random(seed).getrandbits

    def below(self, limit: int) -> int:
        return self.bits(32) % limit

    def integer(self, width: int) -> int:
        value = self.bits(width) if self.below(2) else self.bits(1 + self.below(width))
        return value if self.below(4) else -value % 2**width

    def real(self, kind: str) -> int:
        exponent_bits, fraction_bits = FLOAT_LAYOUTS[kind]
        bias = 2 ** (exponent_bits - 1) - 1
        # Near 1, at the ends of the integer types and of the narrower formats, and at this format's own ends.
        near = [0, 0, 0, 0, 3, 7, 15, 23, 31, 52, 63, -14, -24, 127, -126, -148, bias, -bias, bias // 2, -bias // 2]
        exponent = bias + near[self.below(len(near))] + self.below(5) - 2
        if not -2 <= exponent <= 2 * bias + 2 or not self.below(8):
            exponent = self.below(2 * bias + 1)
        dropped = self.below(fraction_bits) if self.below(2) else 0  # Short fractions make ties and exact results.
        fraction = self.bits(fraction_bits) >> dropped << dropped
        return (self.bits(1) << exponent_bits | min(max(exponent, 0), 2 * bias)) << fraction_bits | fraction


@cache
def edges(kind: str) -> list[int]:
    if kind not in FLOAT_LAYOUTS:
        width = int(kind[1:])
        top = 2 ** (width - 1)
        small = [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 33, 63, 64, 127, 128, 255, 256]
        return [value % 2**width for value in [*small, -1, -2, -128, top - 1, top, top + 1, 2 ** (width // 2) - 1]]
    exponent_bits, fraction_bits = FLOAT_LAYOUTS[kind]
    normal, infinity = 1 << fraction_bits, (2**exponent_bits - 1) << fraction_bits
    one, half, other = (float_bits(kind, value) for value in (1, 0.5, 2.5))
    sizes = [0, 1, normal - 1, normal, half, one - 1, one, one + 1, other, infinity - 1, infinity]
    sign = 1 << (exponent_bits + fraction_bits)
    return [*sizes, *(size | sign for size in sizes), infinity | normal >> 1, sign | infinity | 1]


@cache
def column(kind: str, position: int) -> list[int]:
    source = Source(f"{kind} {position}")
    if kind == "noise":
        return [source.bits(64) for _ in range(THREADS)]
    if kind.startswith("whole_"):
        kind = kind.removeprefix("whole_")
        shifts = range(0, 64, sum(FLOAT_LAYOUTS[kind]) + 1)
        return [sum(float_bits(kind, source.below(15) - 7) << shift for shift in shifts) for _ in range(THREADS)]
    if kind.endswith("x2"):
        halves = column(kind[:-2], position)
        return [low | high << 16 for low, high in zip(halves, reversed(halves), strict=True)]
    picks = [(i % EDGES, i // EDGES, source.below(EDGES))[min(position, 2)] for i in range(EDGES**2)]
    cells = [edges(kind)[pick] for pick in picks]
    while len(cells) < THREADS:
        if kind not in FLOAT_LAYOUTS:
            cells.append(source.integer(int(kind[1:])))
        elif position == 2 and len(cells) % 4 == 0:  # An addend that nearly cancels the product.
            a, b = (float_value(kind, column(kind, factor)[len(cells)]) for factor in (0, 1))
            cells.append(float_bits(kind, -a * b))
        else:
            cells.append(source.real(kind))
    return cells


def column_offset(kind: str, position: int) -> int:
    return (KINDS.index(kind) * POSITIONS + position) * THREADS * 8


def all_columns() -> bytes:
    return b"".join(struct.pack(f"<{THREADS}Q", *column(k, p)) for k in KINDS for p in range(POSITIONS))
