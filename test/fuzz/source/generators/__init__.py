"""Each generator aims at what one optimisation assumes. docs/testing.md has the table."""

from . import addresses, aggregates, arithmetic, atomics, barriers, control, local_memory, tiles, waits, warps

__all__ = [
    "addresses",
    "aggregates",
    "arithmetic",
    "atomics",
    "barriers",
    "control",
    "local_memory",
    "tiles",
    "waits",
    "warps",
]
