"""Makes the kernel of a seed: one generator's statements, often with others', inside random control flow."""

import math
import random
import re
from dataclasses import dataclass, replace

import generators  # noqa: F401 (it fills GENERATORS)
from kernel import CLOSE, GENERATORS, OPEN, Generator, Holds, Kernel, Place, Shape, Together, optional

BLOCKS: list[Shape] = [
    *[(x, 1, 1) for x in (1, 2, 4, 7, 8, 16, 24, 32, 32, 33, 48, 64, 64, 64, 96, 100, 128, 128, 256)],
    *[(4, 8, 1), (8, 4, 1), (8, 8, 1), (16, 2, 1), (16, 4, 1), (16, 8, 1), (32, 2, 1), (32, 3, 1), (4, 4, 1)],
    *[(2, 16, 1), (1, 32, 1), (3, 5, 1), (14, 3, 1), (12, 8, 1), (40, 2, 1), (4, 4, 4), (8, 2, 2), (5, 3, 2)],
]
MOST_THREADS = 400  # In a grid, unless one block has more.


@dataclass(frozen=True)
class Case:
    seed: int
    generators: tuple[str, ...]
    marked_text: str
    launch: tuple[int, ...]  # The members of `Launch` in include/launch.h.
    parameters: int
    holds: Holds

    @property
    def name(self) -> str:
        return f"k{self.seed}"

    @property
    def text(self) -> str:
        return self.marked_text.replace(OPEN, "").replace(CLOSE, "")

    def smaller(self) -> list["Case"]:
        """The case without each of its optional parts, the largest first."""
        starts, spans = [], []
        for mark in re.finditer(f"[{OPEN}{CLOSE}]", self.marked_text):
            if mark.group() == OPEN:
                starts.append(mark.start())
            else:
                spans.append((starts.pop(), mark.end()))
        spans.sort(key=lambda span: span[0] - span[1])
        return [replace(self, marked_text=self.marked_text[:start] + self.marked_text[end:]) for start, end in spans]


def nest(k: Kernel, part: Generator) -> str:
    """Puts a generator's statements where no fewer threads run them together than they need."""
    text = f"{{  // {part.name}\n{part.write(k)}\n}}"
    for depth in range(k.pick([0, 0, 1, 1, 2]) if part.place < Place.ALWAYS else 0):
        together = k.pick([each for each in Together if each >= part.needs and not (k.anonymous and each == 1)])
        if part.place == Place.ONCE or k.chance(0.6):
            text = optional(f"if ({k.condition(together)} || {k.condition(together)}) ") + text
        else:
            trip = f"trip{depth}"
            head = f"for (int {trip} = 0, last = {k.below(3, together)}; {trip} <= last; {trip}++) "
            text = optional(head) + f"{{\n{text}\n}}"
    return optional(text)


def prologue(k: Kernel) -> str:
    def size(axis: int, of: Shape, name: str) -> str:
        return str(of[axis]) if k.chance() else f"{name}.{'xyz'[axis]}"

    def linear(indices: list[str], sizes: list[str], extents: list[int]) -> str:
        text = ""
        for index, step, extent in reversed(list(zip(indices, sizes, extents, strict=True))):
            if text or extent > 1 or index == indices[0]:
                text = f"({text}) * {step} + {index}" if text else index
        return text

    blocks, threads = (
        [size(axis, *each) for axis in range(3)] for each in [(k.grid, "gridDim"), (k.block, "blockDim")]
    )
    x, y, z = (f"blockIdx.{axis} * {width} + threadIdx.{axis}" for axis, width in zip("xyz", threads, strict=True))
    spans = [f"({a} * {b})" for a, b in zip(blocks, threads, strict=True)]
    position = linear(["x", "y", f"({z})"], spans, [a * b for a, b in zip(k.grid, k.block, strict=True)])
    lanes = "~0u" if k.threads % 32 == 0 else f"t < {k.threads // 32 * 32} ? ~0u : {(1 << k.threads % 32) - 1}u"
    return f"""const {k.pick(["int", "int", "u32"])} x = {x}, y = {y};
        const {k.pick(["int", "int", "u32", "i64"])} g = {position};
        const int b = {linear(["blockIdx.x", "blockIdx.y", "blockIdx.z"], blocks, list(k.grid))};
        const {k.pick(["int", "u32"])} t = {linear([f"threadIdx.{a}" for a in "xyz"], threads, list(k.block))};
        const int lane = t % 32;
        const u32 warp = {lanes};
        u32 h = in[g];"""


def choose_grid(rng: random.Random, block: Shape) -> Shape:
    most = max(MOST_THREADS // math.prod(block), 1)
    columns = rng.randint(1, min(most, 40))
    return columns, rng.randint(1, min(most // columns, 3)) if block[1] > 1 else 1, 1


def indented(text: str) -> str:
    lines, depth = [], 0
    for line in filter(None, map(str.strip, text.splitlines())):
        lines.append("  " * (depth - line.lstrip(OPEN).startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines) + "\n"


def generate(seed: int, only: str | None = None) -> Case:
    rng = random.Random(seed)
    leads = [each for each in GENERATORS if only in (None, each.name)]
    parts = rng.choices(leads, [each.share for each in leads])
    block = rng.choice([shape for shape in BLOCKS if parts[0].suits(shape)])
    k = Kernel(seed, rng, block, choose_grid(rng, block))
    k.anonymous = parts[0].needs == Together.THREAD and k.chance(0.3)
    for _ in range(0 if only else k.pick([0, 0, 0, 0, 1, 1, 2])):
        has_last = any(each.place == Place.LAST for each in parts)
        fitting = [
            each
            for each in GENERATORS
            if each.suits(block)
            and not (has_last and each.place == Place.LAST)
            and not (k.anonymous and each.needs != Together.THREAD)
        ]
        parts += rng.choices(fitting, [each.share for each in fitting])
    ordered = sorted(k.shuffled(parts), key=lambda each: each.place == Place.LAST)

    body = [prologue(k)]
    if all(each.needs == Together.THREAD for each in parts):
        body.append(k.maybe("if (g >= n) return;", 0.4))
    body += [nest(k, each) for each in ordered]
    if ordered[-1].place != Place.LAST:
        body.append("out[g] = h;")
    parameters = [f"const u32* {k.pick(['', '__restrict__ '])}in", "u32* out", "u32* zero"]
    parameters += ["const u32* __restrict__ alias", "int n", "int m"]
    parameters += ["char tag", f"{k.record} record"] if k.record else []
    head = f'extern "C" __global__ void k{seed}({", ".join(parameters)}) {{'
    text = indented("\n".join([*k.declarations, head, *body, "}"]))
    launch = (*k.grid, *k.block, k.n, k.m, k.zero_words, k.out_words)
    return Case(seed, tuple(each.name for each in parts), text, launch, len(parameters), k.holds)
