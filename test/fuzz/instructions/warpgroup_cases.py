"""Cases for `wgmma`. Shared memory is filled with one kind of number, so any descriptor within it is an operand."""

import re
from collections.abc import Iterator

from kernel import Case, vector
from matrix_cases import column_of, metadata_for, output_all
from table import Form, bits_of

# The swizzle, the leading and the stride offset, the start within shared memory, and the base offset.
LAYOUTS = {
    "plain": (0, 128, 528, 16, 0),
    "32": (3, 1024, 256, 256, 0),
    "64": (2, 1024, 512, 512, 0),
    "128": (1, 2048, 1024, 64, 0),
    "128 late": (1, 2048, 1024, 384, 3),
}


def word_of(case: Case, kind: str, position: int, half: int = 0) -> str:
    """Sums of 8-bit floats are a GPU's to the bit, so those are any that are finite in both formats."""
    column = "noise" if kind in ("e4m3", "e5m2") else column_of(kind)
    pair = case.compute("b64", "shr.b64", case.input("b64", position, column), 32 * half)
    word = case.compute("b32", "cvt.u32.u64", pair)
    return case.compute("b32", "and.b32", word, 0xBFBFBFBF) if kind in ("e4m3", "e5m2") else word


def descriptor(case: Case, layout: str, skip: int) -> str:
    swizzle, leading, stride, start, phase = LAYOUTS[layout]
    address = case.compute("b64", "add.u64", case.compute("b64", "mov.u64", "block_cells"), start + skip)
    rest = leading >> 4 << 16 | stride >> 4 << 32 | phase << 49 | swizzle << 62
    return case.compute("b64", "or.b64", case.compute("b64", "shr.u64", address, 4), rest)


def product(form: Form) -> Iterator[Case]:
    total, kind = form.types[:2]
    columns = int(re.findall(r"n(\d+)k", form.opcode)[0])
    # A has 64 rows, which fit only in the narrower layouts. Where it is in registers, B takes each in turn.
    variants = [("plain", "32", 0), ("64", "plain", 1), ("32", "64", 2)]
    variants += [("registers", layout, index) for index, layout in enumerate(LAYOUTS)]
    for a_layout, b_layout, index in variants:
        case = Case(form, f"{a_layout} by {b_layout}")
        case.add("bar.sync 0")
        case.add(*(f"st.shared.b32 [shared_cell+{4 * i}], {word_of(case, kind, i // 2, i % 2)}" for i in range(8)))
        case.add("fence.proxy.async", "bar.sync 0")
        sums = [word_of(case, total, i // 2, i % 2) for i in range(columns * bits_of(total) // 64)]
        in_registers = a_layout == "registers"
        a = vector([word_of(case, kind, i, 1) for i in range(4)]) if in_registers else descriptor(case, a_layout, 2048)
        operands = [vector(sums), a, descriptor(case, b_layout, 0)]
        if form.has("sp"):
            operands += [metadata_for(case, kind), str(index % 2 * (bits_of(kind) > 8))]
        operands.append(case.compute("pred", "setp.ne.u32", case.compute("b32", "shr.u32", "index", 7), 3))
        if "f" in total:
            operands += [str(1 - 2 * (index == 1)), str(1 - 2 * (index in (1, 2)))]
            operands[-2] = "-1" if index == 3 else operands[-2]
        if bits_of(kind) == 16:
            operands += [str(index % 2)] * (not in_registers) + [str(int(index > 0 and index != 3))]
        case.add("wgmma.fence.sync.aligned")
        case.run(*operands)
        case.add("wgmma.commit_group.sync.aligned", "wgmma.wait_group.sync.aligned 0", "bar.sync 0")
        output_all(case, sums, total)
        yield case
