"""Cases for control flow, and for the instructions that threads take together."""

from collections.abc import Iterator

from kernel import Case
from memory_cases import cell
from table import Form


def half_warp(case: Case) -> str:
    return case.compute("b32", "selp.b32", 0xFFFF, 0xFFFF0000, case.compute("pred", "setp.lt.u32", "lane", 16))


def shuffle(form: Form) -> Iterator[Case]:
    case = Case(form)
    value, inside = case.register("b32"), case.register("pred")
    operands = [case.input("b32", position, "noise") for position in range(3)]
    case.run(f"{value}|{inside}", *operands, *["-1"] * form.has("sync"))
    case.output(value, "b32")
    case.output(inside, "pred")
    yield case


def collective(form: Form) -> Iterator[Case]:
    """Position 1 has runs of equal values, so whole groups agree at times."""
    for members in ("-1", "halves") if form.has("sync") else ("",):
        case = Case(form, members)
        (_, result_kind), (_, kind) = form.operands()[:2]
        value = case.input("b32" if kind == "pred" else kind, 1)
        if kind == "pred":
            value = "!" + case.compute(kind, "setp.gt.u32", value, 32)
        results = [(case.register(result_kind), result_kind)]
        if form.row.mnemonic == "match" and form.has("all"):
            results.append((case.register("pred"), "pred"))
        mask = [half_warp(case)] if members == "halves" else members.split()
        case.run("|".join(register for register, _ in results), value, *mask)
        for result in results:
            case.output(*result)
        yield case


def elect(form: Form) -> Iterator[Case]:
    for members in ("-1", "halves", "odd and even"):
        case = Case(form, members)
        odd_and_even = case.compute("b32", "shl.b32", 0x55555555, case.compute("b32", "and.b32", "lane", 1))
        mask = {"halves": half_warp(case), "odd and even": odd_and_even}.get(members, members)
        leader, is_leader = case.register("b32"), case.register("pred")
        case.run(f"{leader}|{is_leader}", mask)
        case.output(leader, "b32")
        case.output(is_leader, "pred")
        yield case


def set_register_count(form: Form) -> Iterator[Case]:
    case = Case(form)
    value = case.input("b32", 0, "noise")
    case.run("24" if form.has("dec") else "64")
    case.output(value, "b32")
    yield case


def active_mask(form: Form) -> Iterator[Case]:
    case = Case(form)
    case.add("bar.warp.sync -1")
    case.output(case.compute("b32", form.opcode), "b32")
    yield case


def barrier(form: Form) -> Iterator[Case]:
    """Each thread reads the cell of a thread that it has met."""
    for operands in (["-1"],) if form.has("warp") else (["1", "256"], ["0"]):
        if form.has("arrive") and len(operands) == 1:
            continue
        case = Case(form, " ".join(operands))
        case.add("bar.sync 0", f"st.shared.b32 [shared_cell], {case.input('b32', len(case.name), 'noise')}")
        if form.has("arrive"):
            is_producer = case.compute("pred", "setp.lt.u32", "thread", 128)
            case.add(f"@{is_producer} {form.opcode} 1, 256", f"@!{is_producer} bar.sync 1, 256")
            other = case.compute("b32", "and.b32", "thread", 127)
        else:
            case.run(*operands)
            other = case.compute("b32", "xor.b32", "thread", 31 if form.has("warp") else 255)
        address = case.compute("b64", "mad.wide.u32", other, 32, case.compute("b64", "mov.u64", "block_cells"))
        case.output(case.compute("b32", "ld.shared.b32", f"[{address}]"), "b32")
        case.add("bar.sync 0")
        yield case


def barrier_reduce(form: Form) -> Iterator[Case]:
    for operands in (["0"], ["2", "256"]):
        case = Case(form, " ".join(operands))
        truth = case.compute("pred", "setp.lt.u32", "index", 300)  # Of all, some and none of a block.
        case.output(case.compute(form.types[0], form.opcode, *operands, "!" + truth), form.types[0])
        yield case


def mbarrier(form: Form) -> Iterator[Case]:
    """Each thread takes an mbarrier of its own through some phases, with the form in place of its plain kin."""
    case = Case(form)
    address = f"[{cell(case)[1]}]"

    def step(kin: bool, plain: str) -> tuple[str, str]:
        return (form.opcode, address) if kin else (f"mbarrier.{plain}.shared.b64", "[shared_cell]")

    case.add("{} {}, 3".format(*step(form.has("init"), "init")))
    for turn in range(6):
        if turn == 1 and form.row.mnemonic == "cp":
            case.add(f"{form.opcode} {address}", "cp.async.wait_all", "nanosleep.u32 20000")
        if turn == 0 and form.has("expect_tx", "complete_tx") and not form.has("arrive", "arrive_drop"):
            case.add("{} {}, 48".format(*step(form.has("expect_tx"), "expect_tx")))
        is_kin = turn == 0 and form.row.lowering == "mbarrier_arrive"
        count = ["48" if form.has("expect_tx") else "1"] * (is_kin and form.has("noComplete", "expect_tx"))
        if is_kin and form.has("shared::cluster"):  # It may be another block's, so it gives no state.
            case.run("_", address, *count)
            continue
        state = case.compute("b64", *step(is_kin, "arrive"), *count)
        token = str(turn & 1) if form.has("parity") else state
        test = *step(form.has("test_wait", "try_wait"), "test_wait"), token, *["1"] * form.has("try_wait")
        case.output(case.compute("pred", *test), "pred")
        if turn == 2 and form.has("expect_tx", "complete_tx"):
            case.add("{} {}, 48".format(*step(form.has("complete_tx"), "complete_tx")))
            case.output(case.compute("pred", *test), "pred")
    if form.has("pending_count"):
        state = case.compute("b64", "mbarrier.arrive.noComplete.shared.b64", "[shared_cell]", 1)
        case.output(case.compute("b32", form.opcode, state), "b32")
    case.add("mbarrier.inval.shared.b64 [shared_cell]")
    yield case


def control(form: Form) -> Iterator[Case]:
    case = Case(form)
    value = case.input("b32", 0, "noise")
    choice = case.compute("b32", "shr.u32", "index", 9 if form.has("uni") else 0)
    choice = case.compute("b32", "and.b32", choice, 1)
    is_second = case.compute("pred", "setp.ne.u32", choice, 0)
    if form.row.mnemonic in ("call", "ret"):
        first, second = (case.compute("b64", "mov.u64", function) for function in ("twice", "invert"))
        target = case.compute("b64", "selp.b64", second, first, is_second)
        call = form.opcode if form.row.mnemonic == "call" else "call"
        case.add("shape: .callprototype (.param .b32 _) _ (.param .b32 _)")
        for callee in ("invert, (x)", f"{target}, (x), shape"):
            case.add(f"{{ .param .b32 x; .param .b32 r; st.param.b32 [x], {value}", f"{call} (r), {callee}")
            case.lines.append(f"ld.param.b32 {value}, [r]; }}")
    else:
        case.add("targets: .branchtargets first, second")
        case.add(
            f"@{is_second} {form.opcode} second" if form.row.mnemonic == "bra" else f"{form.opcode} {choice}, targets"
        )
        case.add(f"first: add.u32 {value}, {value}, 7", f"second: not.b32 {value}, {value}")
    case.output(value, "b32")
    yield case
