"""Cases for clusters of two blocks, and for bulk copies. A thread works with its own cells and those of its peer."""

from collections.abc import Iterator

from kernel import Case
from memory_cases import dump, fill, group, length_of, policy
from table import Form, bits_of

SYNC = ("barrier.cluster.arrive", "barrier.cluster.wait")
MBARRIER = 16  # Its offset in a cell.


def in_cluster(form: Form) -> tuple[Case, str]:
    """The case, and the rank of the other block."""
    case = Case(form, in_cluster=True)
    case.add(*SYNC)
    return case, case.compute("b32", "xor.b32", case.compute("b32", "mov.u32", "%cluster_ctarank"), 1)


def peer_cell(case: Case, peer: str) -> str:
    return case.compute("b64", "mapa.shared::cluster.u64", "shared_cell", peer)


def await_phase(case: Case, address: str) -> None:
    is_over = case.register("pred")
    case.add(f"again: mbarrier.try_wait.parity.acquire.cluster.shared.b64 {is_over}, [{address}], 0")
    case.add(f"@!{is_over} bra again")


def expect_bytes(case: Case, count: object) -> None:
    case.add(f"mbarrier.init.shared.b64 [shared_cell+{MBARRIER}], 1")
    case.add(f"mbarrier.arrive.expect_tx.shared.b64 _, [shared_cell+{MBARRIER}], {count}", "fence.proxy.async", *SYNC)


def finish_receiving(case: Case) -> None:
    await_phase(case, f"shared_cell+{MBARRIER}")
    case.add(*SYNC, f"mbarrier.inval.shared.b64 [shared_cell+{MBARRIER}]")
    dump(case, "shared")


def peer_address(form: Form) -> Iterator[Case]:
    kind, space = form.types[0], ".shared::cluster" * form.has("shared::cluster")
    if kind == "u32" and not space:
        return
    case, peer = in_cluster(form)
    fill(case, "shared")
    case.add(*SYNC)
    own = case.compute(kind, f"cvt.{kind}.u64" if space else "cvta.shared.u64", "shared_cell")
    mapped = case.compute(kind, f"mapa{space}.{kind}", own, peer)
    case.output(case.compute("b64", f"ld{space}.b64", f"[{mapped}]"), "b64")
    for address in (own, mapped):
        case.output(case.compute("b32", f"getctarank{space}.{kind}", address), "b32")
    case.add(*SYNC)
    yield case


def cluster_barrier(form: Form) -> Iterator[Case]:
    case, peer = in_cluster(form)
    fill(case, "shared")
    case.add("fence.acq_rel.cluster", *((form.opcode, SYNC[1]) if form.has("arrive") else (SYNC[0], form.opcode)))
    case.output(case.compute("b64", "ld.shared::cluster.b64", f"[{peer_cell(case, peer)}]"), "b64")
    case.add(*SYNC)
    yield case


def send_async(form: Form) -> Iterator[Case]:
    kind, length = form.types[0], length_of(form)
    case, peer = in_cluster(form)
    fill(case, "shared")
    expect_bytes(case, length * bits_of(kind) // 8)
    address = peer_cell(case, peer)
    if not form.has("shared::cluster"):
        address = case.compute("b64", "cvta.shared::cluster.u64", address)
    values = [case.input(f"b{bits_of(kind)}", position) for position in range(length)]
    case.run(f"[{address}]", group(values), f"[{address}+{MBARRIER}]")
    finish_receiving(case)
    yield case


def send_to_global(form: Form) -> Case:
    """A reduction has edge values in its first element, and zeros in the rest."""
    case = Case(form)
    kind = form.types[0] if form.types else "b64"
    for position, space in enumerate(("global", "shared")):
        case.add(f"st.{space}.v2.b64 [{space}_cell], {{0, 0}}")
        case.add(f"st.{space}.b{bits_of(kind)} [{space}_cell], {case.input(kind, position)}")
    case.add("fence.proxy.async")
    case.run("[global_cell]", "[shared_cell]", "16", *policy(case))
    case.add("cp.async.bulk.commit_group", "cp.async.bulk.wait_group 0", "fence.proxy.async")
    case.output(case.compute(kind, f"ld.volatile.global.b{bits_of(kind)}", "[global_cell]"), kind)
    return case


def bulk_copy(form: Form) -> Iterator[Case]:
    if form.has("bulk_group"):
        yield send_to_global(form)
        return
    case, peer = in_cluster(form)
    fill(case, "shared")
    if form.has("global"):
        case.add(f"st.global.v2.b64 [global_cell], {{{case.input('b64', 0, 'noise')}, 7}}")
        expect_bytes(case, 16)
        peers = []
        if form.has("multicast::cluster"):
            peers = [case.compute("b16", "cvt.u16.u32", case.compute("b32", "shl.b32", 1, peer))]
        case.run("[shared_cell]", "[global_cell]", "16", f"[shared_cell+{MBARRIER}]", *peers, *policy(case))
    else:  # Rank 0 sends, and rank 1 receives.
        sends = case.compute("pred", "setp.eq.u32", peer, 1)
        expect_bytes(case, case.compute("b32", "selp.b32", 0, 16, sends))
        address = peer_cell(case, peer)
        case.add(f"@{sends} {form.opcode} [{address}], [shared_cell], 16, [{address}+{MBARRIER}]")
    finish_receiving(case)
    yield case
