"""Cases for accesses, atomics and addresses. Each thread works in a cell of its own, so order cannot matter."""

from collections.abc import Iterator

from kernel import CELL_BYTES, Case, vector
from operands import THREADS, column_offset
from table import Form, bits_of


def space_of(form: Form) -> str:
    spaces = [word.split(":")[0] for word in form.modifiers]
    return next((space for space in spaces if space in ("global", "shared", "local", "const", "param")), "")


def cell(case: Case) -> tuple[str, str]:
    """A state space, and the address that the instruction takes for the thread's cell there."""
    if space := space_of(case.form):
        return space, f"{space}_cell"
    if any(word.startswith(("L1", "L2", "mmio")) for word in case.form.modifiers):
        return "global", "global_cell"
    space = "local" if case.form.row.modifiers.startswith("weak") and len(case.name) % 2 else "shared"
    return space, case.compute("b64", f"cvta.{space}.u64", f"{space}_cell")


def fill(case: Case, space: str) -> None:
    for half in (0, 1):
        case.add(f"st.{space}.b64 [{space}_cell+{8 * half}], {case.input('b64', 2 + half, 'noise')}")


def dump(case: Case, space: str) -> None:
    for half in (0, 1):
        case.output(case.compute("b64", f"ld.{space}.b64", f"[{space}_cell+{8 * half}]"), "b64")


def policy(case: Case) -> list[str]:
    if not case.form.has("L2::cache_hint"):
        return []
    return [case.compute("b64", "createpolicy.fractional.L2::evict_last.b64", "1.0")]


def length_of(form: Form) -> int:
    return 8 if form.has("v8") else 4 if form.has("v4") else 2 if form.has("v2") else 1


def group(registers: list[str]) -> str:
    return vector(registers) if len(registers) > 1 else registers[0]


def load(form: Form) -> Iterator[Case]:
    case = Case(form)
    if form.row.mnemonic == "ldu" or form.has("nc"):
        address = f"columns+{column_offset('noise', 0)}"
    elif space_of(form) == "param":
        address = "pointers+24"  # Zero.
        if bits_of(form.types[0]) * length_of(form) > 64 or form.has("param::func"):
            return
    else:
        space, address = cell(case)
        if space != "const":
            fill(case, space)
    kind = "b32" if bits_of(form.types[0]) < 32 else f"b{bits_of(form.types[0])}"
    results = [case.register(kind) for _ in range(length_of(form))]
    case.run(group(results), f"[{address}]", *policy(case))
    for result in results:
        case.output(result, kind)
    yield case


def store(form: Form) -> Iterator[Case]:
    if space_of(form) == "param":  # The case for `call` stores one.
        return
    case = Case(form)
    space, address = cell(case)
    fill(case, space)
    values = [case.input(form.types[0], position, "noise") for position in range(length_of(form))]
    case.run(f"[{address}]", group(values), *policy(case))
    dump(case, space)
    yield case


def vector_atomic(form: Form) -> Case:
    case = Case(form)
    kind, length = form.types[0], length_of(form)
    places = [f"[global_cell+{index * bits_of(kind) // 8}]" for index in range(length)]
    for index, place in enumerate(places):
        case.add(f"st.global.b{bits_of(kind)} {place}, {case.input(kind, index)}")
    old = [case.register(kind) for _ in places] if form.row.mnemonic == "atom" else []
    values = [case.input(kind, index + 1) for index in range(length)]
    case.run(*[vector(old)] * bool(old), "[global_cell]", vector(values), *policy(case))
    for result in [*old, *(case.compute(kind, f"ld.volatile.global.b{bits_of(kind)}", place) for place in places)]:
        case.output(result, kind)
    return case


def wide_atomic(form: Form) -> Case:
    """Each half of what a compare-and-swap expects is right in half of the threads."""
    case = Case(form)
    space, address = cell(case)
    fill(case, space)
    halves = [case.input("b64", 2 + half, "noise") for half in (0, 1)]
    halves = [case.compute("b64", "selp.b64", half, 0, case.input("pred", at)) for at, half in enumerate(halves)]
    expected = [case.compute("b128", "mov.b128", vector(halves))] * form.has("cas")
    old = case.compute("b128", form.opcode, f"[{address}]", *expected, case.input("b128", 0), *policy(case))
    case.output(old, "b128")
    dump(case, space)
    return case


def atomic(form: Form) -> Iterator[Case]:
    if length_of(form) > 1 or form.types[0] == "b128":
        yield vector_atomic(form) if length_of(form) > 1 else wide_atomic(form)
        return
    case = Case(form)
    kind = form.types[0]
    column = "whole_f32" if kind == "f32" else ""  # A GPU flushes subnormals here in some state spaces.
    space, address = ("shared", "shared_cell") if space_of(form) == "shared" else ("global", "global_cell")
    case.add(f"st.{space}.b{bits_of(kind)} [{address}], {case.input(kind, 0, column)}")
    old = [case.register(kind)] if form.row.mnemonic == "atom" else []
    values = [case.input(kind, position, column) for position in range(1, 3 if form.has("cas") else 2)]
    case.run(*old, f"[{address}]", *values, *policy(case))
    for result in [*old, case.compute(kind, f"ld.volatile.{space}.b{bits_of(kind)}", f"[{address}]")]:
        case.output(result, kind)
    yield case


def convert_address(form: Form) -> Iterator[Case]:
    case = Case(form)
    space = space_of(form)
    if space == "param":
        address = case.compute("b64", "add.u64", case.compute("b64", "mov.u64", "pointers"), 24)
    else:
        address = f"{space}_cell"
    if space not in ("const", "param"):
        fill(case, space)
    address = case.compute("b64", f"cvta.{space}.u64" if form.has("to") else form.opcode, address)
    if form.has("to"):
        address = case.compute("b64", form.opcode, address)
    case.output(case.compute("b64", f"ld.{space}.b64" if form.has("to") else "ld.b64", f"[{address}]"), "b64")
    yield case


def is_in_space(form: Form) -> Iterator[Case]:
    case = Case(form)
    for space in ("global", "shared", "local"):
        case.output(
            case.compute("pred", form.opcode, case.compute("b64", f"cvta.{space}.u64", f"{space}_cell")), "pred"
        )
    yield case


def stack(form: Form) -> Iterator[Case]:
    case = Case(form)
    first = case.compute("b64", "alloca.u64", 24, 8)
    case.add(f"st.local.b64 [{first}+16], {case.input('b64', 0, 'noise')}")
    mark = case.compute("b64", "stacksave.u64")
    second = case.compute("b64", "alloca.u64", 16, 16)
    case.add(f"st.local.v2.b64 [{second}], {{1, 2}}", f"stackrestore.u64 {mark}")
    case.output(case.compute("b64", "ld.local.b64", f"[{first}+16]"), "b64")
    yield case


def copy_async(form: Form) -> Iterator[Case]:
    for size, limit in [(16, ""), (16, "count"), (16, "predicate"), (4, "count"), (8, "")]:
        case = Case(form, f"{size} {limit}")
        fill(case, "shared")
        present = []
        if limit == "count":
            present = [case.compute("b32", "rem.u32", "index", size + 1)]
        elif limit:
            present = [case.input("pred", 0)]
        source = case.compute("b64", "mad.wide.u32", "thread", 16, "columns")
        case.run("[shared_cell]", f"[{source}+{column_offset('noise', 0)}]", str(size), *present, *policy(case))
        case.add("cp.async.wait_all")
        dump(case, "shared")
        yield case


def leaves_memory_alone(form: Form) -> Iterator[Case]:
    """Hints, fences and waits."""
    case = Case(form)
    space = space_of(form) or ("shared" if form.row.mnemonic == "mbarrier" else "global")
    fill(case, "global")
    if form.row.mnemonic == "createpolicy":
        arguments = {"fractional": ["0.5"], "range": ["[global_cell]", "16", "32"], "cvt": ["0"]}[form.modifiers[0]]
        case.compute("b64", form.opcode, *arguments)
    elif form.row.mnemonic in ("applypriority", "discard"):
        spare = case.compute("b64", "and.b64", "global_cell", -128)
        case.run(f"[{spare}+{THREADS * CELL_BYTES}]", "128")
    elif form.row.mnemonic == "mbarrier":
        case.add("mbarrier.init.shared.b64 [shared_cell], 1")
        case.run(f"[{cell(case)[1]}]")
    elif form.has("tensormap") and form.row.mnemonic == "prefetch":
        case.run({"const": "[table]", "param": "[pointers]"}.get(space, "[columns]"))
    elif form.has("bulk") and form.has("prefetch"):
        case.run("[global_cell]", "16", *policy(case))
    elif form.row.operands == "[a]":
        case.run(f"[{space}_cell]")
    else:
        case.run(*["1"] * bool(form.row.operands))
    dump(case, "global")
    yield case
