"""Holds an approximate instruction's results to the error that the PTX ISA allows it."""

import math
import struct
from collections.abc import Callable

from operands import THREADS, column, float_bits, float_value
from table import Form

LEAST_NORMAL = {"f16": 2.0**-14, "bf16": 2.0**-126, "f32": 2.0**-126, "f64": 2.0**-1022}


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def root(a: float) -> float:
    return math.sqrt(a) if a >= 0 else math.nan


EXACT: dict[str, Callable[..., float]] = {
    "div": divide,
    "rcp": lambda a: divide(1, a),
    "sqrt": root,
    "rsqrt": lambda a: divide(1, root(a)),
    "sin": lambda a: math.sin(a) if math.isfinite(a) else math.nan,
    "cos": lambda a: math.cos(a) if math.isfinite(a) else math.nan,
    "lg2": lambda a: math.log2(a) if a > 0 else -math.inf if a == 0 else math.nan,
    "ex2": lambda a: math.inf if a > 1000 else 2.0**a,
    "tanh": math.tanh,
}


def is_approximate(form: Form) -> bool:
    return form.has("approx", "full")


def allowed_error(form: Form, kind: str, operands: list[float], exact: float) -> float:
    name, size = form.row.mnemonic, abs(operands[0])
    if name in ("sin", "cos"):
        return 2**-20.5 if size <= 2 * math.pi else 2**-14.7 if size <= 100 * math.pi else 2.01
    if name == "lg2":
        return 2**-22 * max(1, abs(exact))
    if kind == "f16":
        return 2**-10.987 if name == "tanh" else 2**-9.9 * abs(exact)
    if kind == "bf16":
        return 2**-8 if name == "tanh" else 2**-7 * abs(exact)
    if kind == "f64":
        return (2**-19 if form.has("ftz") else 2**-51) * abs(exact)
    return (2**-11 if name == "tanh" else 2**-22) * abs(exact)


def first_error(form: Form, results: bytes) -> str:
    """Describes the first result that is too far off, if one is."""
    kind = form.types[0].removesuffix("x2")
    tiny = LEAST_NORMAL[kind]
    for index, (bits,) in enumerate(struct.iter_unpack("<Q", results)):
        half, thread = divmod(index, THREADS)
        cells = [column(form.types[0], position)[thread] for position in range(len(form.operands()) - 1)]
        operands = [float_value(kind, cell >> 16 * half) for cell in cells]
        if form.has("ftz"):
            operands = [math.copysign(0, x) if abs(x) < tiny else x for x in operands]
        if form.row.mnemonic == "div" and form.has("approx") and abs(operands[1]) > 2.0**126:
            operands[1] *= math.inf
        if kind == "f64" and form.has("ftz") and math.isnan(operands[0]):
            continue  # Only the upper word is read, and that of some NaNs is an infinity's.
        exact, got = EXACT[form.row.mnemonic](*operands), float_value(kind, bits)
        if math.isnan(exact) or math.isnan(got):
            is_close = math.isnan(exact) and math.isnan(got)
        elif math.isinf(exact):
            is_close = got == exact
        else:
            error = allowed_error(form, kind, operands, exact) + (tiny if form.has("ftz") else 2 * float_value(kind, 1))
            overflowed = float_value(kind, float_bits(kind, exact + math.copysign(error, exact)))
            is_close = abs(got - exact) <= error or (math.isinf(got) and got == overflowed)
        if not is_close:
            return f"{operands} gave {got}, not {exact}"
    return ""
