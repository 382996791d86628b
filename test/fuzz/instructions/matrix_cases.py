"""Cases for the tensor-core instructions. Floating-point inputs are small whole numbers, so results are exact."""

import re
from collections.abc import Iterator

from kernel import CELL_BYTES, Case, vector
from memory_cases import space_of
from operands import column_offset
from table import Form, bits_of


def shape_of(form: Form) -> str:
    return next(word for word in form.modifiers if re.fullmatch(r"m\d+n\d+k\d+", word))


def is_sparse(form: Form) -> bool:
    return form.has("sp", "sp::ordered_metadata")


def register_kind(kind: str) -> str:
    return "b64" if kind == "f64" else "b32"


def register_count(form: Form, role: str, kind: str) -> int:
    m, n, k = map(int, re.findall(r"\d+", shape_of(form)))
    if form.row.mnemonic == "wmma" and role in "ab" and kind == "f16":
        return 8
    elements = {"a": m * k, "b": k * n}.get(role, m * n) * (4 if form.row.lowering == "mma_by_quads" else 1)
    if role == "a" and is_sparse(form):
        elements //= 2
    return elements * bits_of(kind) // 32 // bits_of(register_kind(kind))


def column_of(kind: str) -> str:
    return "whole_" + kind.removeprefix("t") if "f" in kind else "noise"


def fragment(case: Case, role: str, kind: str) -> list[str]:
    return [case.register(register_kind(kind)) for _ in range(register_count(case.form, role, kind))]


def loaded_fragment(case: Case, role: str, kind: str) -> list[str]:
    registers = fragment(case, role, kind)
    address = case.compute("b64", "mad.wide.u32", case.compute("b32", "and.b32", "index", 63), 64, "columns")
    column = "b32" if role == "c" and kind == "s32" else column_of(kind)
    for i, register in enumerate(registers):
        offset = column_offset(column, "abc".index(role)) + 8 * i
        case.add(f"ld.global.{register_kind(kind)} {register}, [{address}+{offset}]")
        if kind in ("e4m3", "e5m2"):  # Two sizes near 1, of either sign.
            case.add(f"lop3.b32 {register}, {register}, 0x84848484, 0x38383838, 0xEA")
    return registers


def output_all(case: Case, registers: list[str], kind: str) -> None:
    for register in registers:
        if kind in ("f16", "f32", "f64"):  # The sign of a zero sum depends on the order of its terms.
            zero = case.compute(register_kind(kind), f"mov.{register_kind(kind)}", 0)
            register = case.compute(register_kind(kind), f"add.rn.{'f16x2' if kind == 'f16' else kind}", register, zero)
        case.output(register, register_kind(kind))


def warp_memory(case: Case) -> tuple[str, str]:
    """The state space and start of the warp's 32 cells."""
    space = "shared" if space_of(case.form) == "shared" else "global"
    return space, case.compute("b64", "mad.wide.s32", "lane", -CELL_BYTES, f"{space}_cell")


def fill_warp_memory(case: Case, space: str, column: str) -> None:
    case.add("bar.warp.sync -1")
    for i in range(4):
        case.add(f"st.{space}.b64 [{space}_cell+{8 * i}], {case.input('b64', i, column)}")
    case.add("bar.warp.sync -1")


def metadata_for(case: Case, kind: str) -> str:
    """Its places ascend."""
    noise = case.input("b32", 3, "noise")
    if kind == "tf32":
        return case.compute("b32", "mad.lo.u32", case.compute("b32", "and.b32", noise, 0x11111111), 10, 0x44444444)
    return case.compute("b32", "lop3.b32", noise, 0x55555555, 0x88888888, 0xEA)


def sparse_operands(case: Case) -> list[str]:
    """Metadata, and the last selector that the shape allows."""
    kind = case.form.types[1]
    lanes = register_count(case.form, "a", kind) // (2 if "f" in kind else 1)
    return [metadata_for(case, kind), str(4 // lanes - 1)]


def mma(form: Form) -> Iterator[Case]:
    case = Case(form)
    kinds = form.types if len(form.types) == 4 else (form.types[0], "f16", "f16", form.types[1])
    layouts = [*(word for word in form.modifiers if word in ("row", "col")), "row"]
    operands = []
    for position, (role, kind, layout) in enumerate(zip("abc", kinds[1:], layouts, strict=True)):
        if form.row.mnemonic == "mma":
            operands.append(vector(loaded_fragment(case, role, kind)))
            continue
        operands.append(vector(fragment(case, role, kind)))
        opcode = f"wmma.load.{role}.sync.aligned.{layout}.{shape_of(form)}.global.{kind}"
        address = case.compute("b64", "add.u64", "columns", column_offset(column_of(kind), position))
        case.add(f"{opcode} {operands[-1]}, [{address}]")
    results = fragment(case, "d", kinds[0])
    case.run(vector(results), *operands, *(sparse_operands(case) if is_sparse(form) else []))
    if form.row.mnemonic == "wmma":
        space, address = warp_memory(case)
        fill_warp_memory(case, space, column_of(kinds[0]))
        case.add(f"wmma.store.d.sync.aligned.row.{shape_of(form)}.global.{kinds[0]} [{address}], {vector(results)}")
        results = read_cell(case, space, kinds[0])
    output_all(case, results, kinds[0])
    yield case


def read_cell(case: Case, space: str, kind: str) -> list[str]:
    case.add("bar.warp.sync -1")
    word = register_kind(kind)
    return [case.compute(word, f"ld.{space}.{word}", f"[{space}_cell+{i}]") for i in range(0, 32, bits_of(word) // 8)]


def wmma_load(form: Form) -> Iterator[Case]:
    case = Case(form)
    kind = form.types[0]
    registers = fragment(case, form.modifiers[1], kind)
    space, address = warp_memory(case)
    if space == "shared":
        fill_warp_memory(case, space, "noise")
        case.run(vector(registers), f"[{address}]")
    else:
        address = case.compute("b64", "add.u64", "columns", column_offset("noise", 0))
        case.run(
            vector(registers),
            f"[{address}]",
            *[str(max(48, 256 // bits_of(kind)) if kind != "f64" else 12)] * form.has("global"),
        )
    for register in registers:
        case.output(register, register_kind(kind))
    yield case


def wmma_store(form: Form) -> Iterator[Case]:
    case = Case(form)
    space, address = warp_memory(case)
    fill_warp_memory(case, space, "noise")
    case.run(f"[{address}]", vector(loaded_fragment(case, "c", form.types[0])))
    for register in read_cell(case, space, "f64"):
        case.output(register, "b64")
    yield case


def load_matrix(form: Form) -> Iterator[Case]:
    case = Case(form)
    fill_warp_memory(case, "shared", "noise")
    address = case.compute("b64", "mad.wide.u32", case.compute("b32", "and.b32", "lane", 1), 16, "shared_cell")
    if not space_of(form):
        address = case.compute("b64", "cvta.shared.u64", address)
    results = [case.register("b32") for _ in range(4 if form.has("x4") else 2 if form.has("x2") else 1)]
    case.run(vector(results), f"[{address}]")
    for result in results:
        case.output(result, "b32")
    yield case


def store_matrix(form: Form) -> Iterator[Case]:
    case = Case(form)
    fill_warp_memory(case, "shared", "noise")
    address = case.compute("b64", "mad.wide.u32", case.compute("b32", "and.b32", "lane", 1), 16, "shared_cell")
    if not space_of(form):
        address = case.compute("b64", "cvta.shared.u64", address)
    count = 4 if form.has("x4") else 2 if form.has("x2") else 1
    case.run(f"[{address}]", vector([case.input("b32", position) for position in range(count)]))
    for register in read_cell(case, "shared", "f64"):
        case.output(register, "b64")
    yield case
