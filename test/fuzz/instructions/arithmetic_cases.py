"""Cases for the instructions that compute registers from registers."""

from collections.abc import Iterator

from kernel import Case, vector
from operands import Source
from table import Form, bits_of

KEEP_NAN_BITS = ("mov", "selp", "slct", "copysign", "set")


def plain(form: Form, variant: str = "", decorations: tuple[str, ...] = (), optional: bool = False) -> Case:
    """`decorations` are formats for the first operands, such as `!{}` or `{}.b1`."""
    case = Case(form, variant)
    (name, kind), *sources = form.operands()
    results = [(case.register(kind), kind)]
    if "|" in name and form.types[0] not in ("f16", "bf16"):
        results.append((case.register("pred"), "pred"))
    operands = ["|".join(register for register, _ in results)]
    for position, (name, kind) in enumerate(sources):
        if optional or not name.endswith("?"):
            operands.append(variant if name.startswith("#") else case.input(kind, position))
    formats = [*decorations, *["{}"] * len(operands)]
    case.run(*(text.format(operand) for text, operand in zip(formats, operands, strict=False)))
    for register, kind in results:
        case.output(register, f"b{bits_of(kind)}" if form.row.mnemonic in KEEP_NAN_BITS else kind)
    return case


def carry_chain(form: Form) -> Iterator[Case]:
    for first in ("add", "sub") if form.row.mnemonic.endswith("c") else ("add",):
        case = Case(form, f"after {first}")
        kind = form.types[0]
        result = case.register(kind)
        operands = [case.input(kind, position) for position in range(len(form.operands()) - 1)]
        case.compute("b32", f"{first}.cc.u32", case.input("b32", 0, "noise"), case.input("b32", 1, "noise"))
        case.run(result, *operands)
        carry = case.compute("b32", "addc.u32", 0, 0)
        case.output(result, kind)
        case.output(carry, "b32")
        yield case


def find_nth_set(form: Form) -> Iterator[Case]:
    for column in ("b32", "noise"):
        case = Case(form, column)
        base = case.compute("b32", "and.b32", case.input("b32", 1, "noise"), 31)
        offset = case.compute("b32", "shr.s32", case.input("b32", 2, "noise"), 27)
        case.output(case.compute("b32", form.opcode, case.input("b32", 0, column), base, offset), "b32")
        yield case


def move(form: Form) -> Iterator[Case]:
    kind = form.types[0]
    if form.modifiers:
        case = Case(form)
        sources = [case.input(kind, position) for position in range(int(form.modifiers[0][1]))]
        results = [case.register(kind) for _ in sources]
        case.run(vector(results), vector(sources))
        for result in results:
            case.output(result, f"b{bits_of(kind)}")
        yield case
        return
    yield plain(form) if kind != "pred" else with_guard(form)
    for count in (2, 4) if kind in ("b32", "b64") else ():
        case = Case(form, f"in {count} parts")
        parts = [f"part{i}" for i in range(count)]
        case.add(f".reg .b{bits_of(kind) // count} {', '.join(parts)}")
        case.run(vector(parts), case.input(kind, 0, "noise"))
        case.output(case.compute(kind, form.opcode, vector(parts[::-1])), kind)
        yield case
    specials = "tid.y ntid.x nctaid.x ctaid.z lanemask_eq lanemask_le lanemask_lt lanemask_ge lanemask_gt nwarpid"
    for special in [*specials.split(), "dynamic_smem_size"] if kind == "u32" else ():
        case = Case(form, f"%{special}")
        case.output(case.compute(kind, form.opcode, f"%{special}"), kind)
        yield case


def with_guard(form: Form) -> Case:
    case = Case(form, "guarded")
    result, source, guard = (case.input("pred", position) for position in range(3))
    case.add(f"@!{guard} {form.opcode} {result}, {source}")
    case.output(result, "pred")
    return case


def video(form: Form) -> Iterator[Case]:
    source = Source(form.opcode)
    has_second_operation = form.has("add", "min", "max")

    def part() -> str:
        return ["b0", "b1", "b2", "b3", "h0", "h1"][source.below(6)]

    def decorated(*decorations: str, optional: bool = True) -> Case:
        return plain(form, " ".join(text.format("x") for text in decorations), decorations, optional)

    yield plain(form, optional=has_second_operation)
    if form.row.lowering == "video_packed":
        lanes = int(form.row.mnemonic[-1])
        prefix = "{}." + ("b" if lanes == 4 else "h")
        mask = 1 + source.below(2**lanes - 1)
        selectors = ["".join(str(source.below(2 * lanes)) for _ in range(lanes)) for _ in range(2)]
        written = "".join(str(lane) for lane in reversed(range(lanes)) if mask >> lane & 1)
        yield decorated(*(prefix + selector for selector in [written, *selectors]))
    elif form.row.mnemonic == "vmad":
        yield decorated("{}", "{}." + part(), "{}." + part())
        if not form.has("po"):
            yield decorated("{}", "-{}", "{}." + part())
            yield decorated("{}", "{}." + part(), "{}", "-{}")
    else:
        yield decorated("{}", "{}." + part(), "{}." + part(), optional=has_second_operation)
        if not has_second_operation:
            yield decorated("{}." + part(), "{}." + part(), "{}")


def near_least_byte(form: Form) -> Case:
    """Few operands of a wider format lie among the subnormals of an 8-bit one."""
    case = Case(form, "scaled")
    scale = 2.0**-8 if form.types[0] == "e4m3x2" else 2.0**-15
    operands = [case.compute("f32", "mul.f32", case.input("f32", position), scale) for position in (0, 1)]
    case.output(case.compute("b16", form.opcode, *operands), "b16")
    return case


def with_fill(form: Form) -> Iterator[Case]:
    """Some threads have, as one operand, the NaN of a tensor copy's fill or a NaN like it."""
    kind = form.types[0]
    for position in range(3):
        for nan in (0x7FF7, 0xFFF7, 0x7FF6):
            case = Case(form, f"{nan:#x} at {position}")
            operands = [case.input(kind, each) for each in range(3)]
            case.add(f"@{case.input('pred', 0)} mov.b{bits_of(kind)} {operands[position]}, {nan}")
            case.output(case.compute(kind, form.opcode, *operands), kind)
            yield case


def arithmetic(form: Form) -> Iterator[Case]:
    if form.row.mnemonic == "lop3":
        yield from (plain(form, hex(table)) for table in (0x1A, 0, 0x01, 0x80, 0x96, 0xCA, 0xE8, 0x6D, 0xFF))
    elif form.row.mnemonic == "setp" and form.has("and", "or", "xor"):
        yield plain(form, decorations=("{}", "{}", "{}", "!{}" if form.has("or") else "{}"))
    else:
        yield plain(form, optional=form.has("and", "or", "xor"))
    if form.has("oob"):
        yield from with_fill(form)
    if form.types[0].startswith("e") and form.types[1] == "f32":
        yield near_least_byte(form)
