"""A kernel while it is being written: its launch, its memory, and random expressions for the generators to use.

Every generator writes a block of statements that folds what it observes into the thread's hash `h`. These are in scope:

    in, out, zero, alias   noise to read; noise to overwrite; zeros to overwrite; `out` again, const and __restrict__
    n, m                   a little less than the threads of the grid; from 1 to 7
    x, y, g                the thread's column and row in the grid, and its index in the grid
    b, t, lane, warp       its block, its index in that, its lane, and the mask of the lanes that its warp has

Text between OPEN and CLOSE can be dropped without making the kernel racy or undefined.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

T = TypeVar("T")
Shape = tuple[int, int, int]

OPEN, CLOSE = "«", "»"
INTEGERS = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"]
UNSIGNED = ["u8", "u16", "u32", "u32", "u64"]
BYTES = {"u8": 1, "i8": 1, "u16": 2, "i16": 2, "u32": 4, "i32": 4, "u64": 8, "i64": 8, "float": 4, "double": 8}
FARTHEST_INDEX = 100_000  # Into `in`, on either side, for elements of up to 8 bytes.


class Together(IntEnum):
    """The threads that are sure to run a statement if one of them does, or that agree on a value."""

    THREAD = 0
    WARP = 1
    BLOCK = 2


class Place(IntEnum):
    ANYWHERE = 0
    ONCE = 1  # Not in a loop.
    ALWAYS = 2  # Nor in a branch.
    LAST = 3  # It stores `h` itself, and threads may leave.


class Holds(IntEnum):
    """How far a kernel's result can be relied on. Each includes the ones before."""

    OPTIMISED_ON_CPU = 0
    ON_CPU = 1
    ON_GPU = 2
    UNDER_NVIDIAS_NVCC = 3


@dataclass(frozen=True)
class Generator:
    write: Callable[["Kernel"], str]
    needs: Together
    place: Place
    suits: Callable[[Shape], bool]
    share: int

    @property
    def name(self) -> str:
        return self.write.__name__


GENERATORS: list[Generator] = []


def generator(
    needs: Together = Together.THREAD,
    place: Place = Place.ANYWHERE,
    suits: Callable[[Shape], bool] = lambda block: True,
    share: int = 4,
) -> Callable[[Callable[["Kernel"], str]], Generator]:
    def register(write: Callable[["Kernel"], str]) -> Generator:
        GENERATORS.append(Generator(write, needs, place, suits, share))
        return GENERATORS[-1]

    return register


def whole_warps(block: Shape) -> bool:
    return math.prod(block) % 32 == 0


def several_warps(block: Shape) -> bool:
    return whole_warps(block) and math.prod(block) > 32


def optional(text: str) -> str:
    return f"{OPEN}{text}{CLOSE}"


def see(value: str, kind: str = "u32") -> str:
    """A statement that folds a value into the hash."""
    if kind == "float":
        value = f"__float_as_uint({value})"
    elif kind == "double":
        value = f"__double_as_longlong({value})"
    if BYTES[kind] == 8:
        return f"{{ u64 wide = {value}; h = h * 33 + (u32)wide + 5 * (u32)(wide >> 32); }}"
    return f"h = h * 33 + (u32)({value});"


class Kernel:
    def __init__(self, seed: int, rng: random.Random, block: Shape, grid: Shape) -> None:
        self.seed, self.rng, self.block, self.grid = seed, rng, block, grid
        self.threads, self.blocks = math.prod(block), math.prod(grid)
        self.total = self.threads * self.blocks
        self.n, self.m = max(1, self.total - self.pick([0, 1, 3, 7, 20])), self.number(1, 7)
        self.out_words, self.zero_words = 0, 0
        self.declarations: list[str] = []
        self.record: str | None = None  # The type of the parameter `record`, if there is one.
        self.anonymous = False  # Expressions know only the thread's place in the grid, so blocks can be joined.
        self.prints = False
        self.holds = Holds.UNDER_NVIDIAS_NVCC
        self.names = 0
        self.out(self.total)

    def pick(self, choices: Sequence[T]) -> T:
        return self.rng.choice(choices)

    def number(self, least: int, most: int) -> int:
        return self.rng.randint(least, most)

    def chance(self, probability: float = 0.5) -> bool:
        return self.rng.random() < probability

    def maybe(self, text: str, probability: float = 0.5) -> str:
        return optional(text) if self.chance(probability) else ""

    def several(self, least: int, most: int, write: Callable[[], str]) -> str:
        return "\n".join(optional(write()) for _ in range(self.number(least, most)))

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items))

    def holds_only(self, where: Holds) -> None:
        self.holds = min(self.holds, where)

    def barrier_after_leavers(self, together: Together) -> str:
        """A GPU's `__syncthreads` does not always wait for lanes of its own warp that are on their way out."""
        if together == Together.THREAD and self.chance():
            return "BARRIER(stays);"
        if together == Together.THREAD:
            self.holds_only(Holds.ON_CPU)
        return "__syncthreads();"

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}_{self.seed}_{self.names}"

    def out(self, count: int, kind: str = "u32") -> str:
        """A pointer to elements of `out` that nothing else uses."""
        start, self.out_words = self.out_words, self.out_words + (count * BYTES[kind] + 15) // 16 * 4
        return f"(({kind}*)(out + {start}))"

    def zero(self, count: int, kind: str = "u32") -> str:
        start, self.zero_words = self.zero_words, self.zero_words + (count * BYTES[kind] + 15) // 16 * 4
        return f"(({kind}*)(zero + {start}))"

    def block_array(self, name: str, count: int, kind: str = "u32", qualifier: str = "") -> str:
        """Declares an array for each block, in shared or global memory. It must be written before it is read."""
        if self.chance(0.6):
            return f"__shared__ {qualifier} {kind} {name}[{count}];"
        return f"{qualifier} {kind}* {name} = {self.out(count * self.blocks, kind)} + b * {count};"

    def index(self, together: Together = Together.THREAD) -> str:
        """A number from 0 to 4095 that is simple to compute."""
        if together == Together.BLOCK:
            return self.pick(["m", "n"] if self.anonymous else ["m", "n", "b", "(b + m)"])
        if together == Together.WARP:
            return self.pick(["(t / 32)", "(t >> 5)", "(t / 32 + b)"])
        return self.pick(["g", "x", "g", "(x + y)"] if self.anonymous else ["g", "t", "t", "x", "threadIdx.x", "lane"])

    def value(self, together: Together = Together.THREAD) -> str:
        """Any u32."""
        index = self.index(together)
        choices = [f"in[{index} + {self.number(0, 99)}]", f"((u32){index} * {self.number(1, 999)})"]
        return self.pick(choices if together else [*choices, "h", f"(h >> {self.number(1, 20)})"])

    def below(self, bound: int | str, together: Together = Together.THREAD) -> str:
        """An int from 0 up to `bound`, which for a thread is as often the same as its neighbours'."""
        return f"(int)({self.value(self.pick([together, together, Together.BLOCK]))} % {bound})"

    def condition(self, together: Together = Together.THREAD) -> str:
        index, value = self.index(together), self.value(together)
        choices = [f"({value} & {1 << self.number(0, 9)})", f"({value} % 5 < {self.number(1, 4)})", f"({index} & 1)"]
        if together == Together.THREAD:
            choices += [f"({index} {self.pick(['<', '>=', '==', '!='])} {self.number(0, self.threads - 1)})", "(g < n)"]
            choices += [f"({index} % {self.pick([2, 3, 4, 8, 32])} == 0)", f"(y >= {self.number(0, self.block[1])})"]
        return self.pick(choices)

    def permutation(self, index: str, count: int) -> tuple[str, int]:
        """A different place for each `index` below `count`, and how many places there are."""
        step, width, power = self.number(2, 5), self.pick([2, 3, 4, 8, 16]), 1 << (count - 1).bit_length()
        rows, shift = -(-count // width), self.number(1, 300)
        return self.pick(
            [
                (f"({index} + {step})", count + step),
                (f"({index} * {step} + 1)", count * step),
                (f"({index} * m)", count * self.m),
                (f"({count - 1} - {index})", count),
                (f"(({index} + {shift}) % {count})", count),
                (f"(({index} + m) & {power - 1})", power),
                (f"({index} ^ {shift % power})", power),
                (f"({index} ^ (m & {power - 1}))", power),
                (f"({index} % {width} * {rows} + {index} / {width})", rows * width),
                (f"({index} + {index} / {width})", count + rows),
                (f"((u8)({index} + {shift}) + ({index} & ~255))", max(power, 256)),
            ]
        )
