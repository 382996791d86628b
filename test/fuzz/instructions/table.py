"""Reads src/ptx/instructions.def, and lists the opcodes that each row stands for."""

import itertools
import math
import random
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MOST_FORMS = 400  # A row with more is sampled.


@dataclass(frozen=True)
class Row:
    mnemonic: str
    modifiers: str
    types: str
    operands: str
    effect: str
    lowering: str


@dataclass(frozen=True)
class Form:
    row: Row
    modifiers: tuple[str, ...]
    types: tuple[str, ...]

    @property
    def opcode(self) -> str:
        is_product = self.row.mnemonic in ("mma", "wgmma")
        last = [word for word in self.modifiers if is_product and word in ("xor", "and", "popc")]
        first = [word for word in self.modifiers if word not in last]
        if self.row.mnemonic == "wmma" and "popc" in first:
            first = [first[0], *first[-2:], *first[1:-2]]
        return ".".join([self.row.mnemonic, *first, *self.types, *last])

    def has(self, *words: str) -> bool:
        return any(word in self.modifiers for word in words)

    def operands(self) -> list[tuple[str, str]]:
        """Each operand's name, with `?` if it is optional, and its type."""
        result = []
        for text in self.row.operands.split(", "):
            name, _, kind = text.rstrip("?").partition(":")
            if kind == "wide":
                kind = f"{self.types[0][0]}{2 * bits_of(self.types[0])}"
            elif len(kind) < 2:
                kind = self.types[int(kind or 0)] if self.types else "b32"
            result.append((name + "?" * text.endswith("?"), kind))
        return result


def bits_of(kind: str) -> int:
    kind = re.sub(r"^e\dm\d", "b8", kind)
    return 1 if kind == "pred" else math.prod(map(int, re.findall(r"\d+", kind)))


def read_rows() -> list[Row]:
    source = (ROOT / "src/ptx/instructions.def").read_text()
    macros: dict[str, str] = {}

    def expand(text: str) -> str:
        return "".join(macros[name] if name else string for string, name in re.findall(r'"([^"]*)"|(\w+)', text))

    for name, text in re.findall(r"^#define (\w+) (.*)", source, re.MULTILINE):
        macros[name] = expand(text)
    rows = []
    for text in re.findall(r"^PTX_OP\(([^)]*)\)", source, re.MULTILINE):
        *strings, effect, lowering = re.findall(r'(?:"[^"]*"|[^,"])+', text)
        mnemonic, modifiers, types, operands = map(expand, strings)
        rows.append(Row(mnemonic, modifiers, types, operands, effect.strip(), lowering.strip()))
    return rows


def forms_of(row: Row) -> list[Form]:
    words = row.modifiers.replace("*", "24").split()  # The columns of a `wgmma`: three tiles.
    modifiers = [group.rstrip("?").split("|") + [""] * group.endswith("?") for group in words]
    groups = modifiers + [group.split("|") for group in row.types.split()]
    most = MOST_FORMS if row.effect == "Pure" or row.mnemonic == "wmma" else MOST_FORMS // 4
    if math.prod(map(len, groups)) <= most:
        choices = list(itertools.product(*groups))
    else:
        # Most modifiers exclude others, so an optional one is usually left out.
        chance = random.Random(row.mnemonic + row.modifiers + row.types)

        def pick(group: list[str]) -> str:
            return "" if "" in group and chance.random() < 0.5 else group[int(chance.random() * len(group))]

        choices = list(dict.fromkeys(tuple(map(pick, groups)) for _ in range(most)))
    split = len(modifiers)
    return [Form(row, tuple(filter(None, choice[:split])), choice[split:]) for choice in choices]
