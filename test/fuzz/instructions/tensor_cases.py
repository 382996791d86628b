"""Cases for tensor maps, which the first thread of a block builds field by field, and for copies through them."""

from collections.abc import Iterator

from cluster_cases import await_phase
from kernel import CELL_BYTES, Case, vector
from memory_cases import dump, fill, policy, space_of
from operands import THREADS, column_offset
from table import Form

# Of a tensor of 32-bit elements. The box hangs over the end of each dimension but the last.
EXTENTS, STRIDES, BOX, CORNER = (16, 4, 3, 2, 3), (64, 256, 768, 1536), (8, 2, 2, 2, 2), (12, 3, 2, 1, 0)
TILE, MBARRIER = 1024, 4096 + 16  # Offsets in shared memory.
TO_GLOBAL = "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"


def rank_of(form: Form) -> int:
    return next((int(word[0]) for word in form.modifiers if word[0].isdigit()), 2)


def build_map(case: Case, base: str, is_first: str) -> str:
    """Its address. The form takes the place of its kin, if it is one that builds maps."""
    form, rank = case.form, rank_of(case.form)
    block_cell = case.compute("b64", "mad.wide.s32", "thread", -CELL_BYTES, "global_cell")
    place = case.compute("b64", "add.u64", block_cell, THREADS * CELL_BYTES)
    in_shared = form.row.mnemonic == "tensormap" and (space_of(form) == "shared" or form.has("cp_fenceproxy"))
    space, draft = ("shared::cta", "block_cells") if in_shared else ("global", place)
    fields: list[tuple[str, ...]] = [("global_address", base), ("rank", str(rank - 1)), ("elemtype", "2")]
    fields += [("interleave_layout", "0"), ("swizzle_mode", str(len(case.name) % 2)), ("fill_mode", "0")]
    for name, values in ("global_dim", EXTENTS), ("box_dim", BOX), ("element_stride", [1] * rank):
        fields += [(name, str(axis), str(values[axis])) for axis in range(rank)]
    fields += [("global_stride", str(axis), str(STRIDES[axis])) for axis in range(rank - 1)]
    case.add(*(f"@{is_first} st.{space}.v2.b64 [{draft}+{byte}], {{0, 0}}" for byte in range(0, 128, 16)))
    for name, *operands in fields:
        width = 64 if name in ("global_address", "global_stride") else 32
        plain = f"tensormap.replace.tile.{name}.{space}.b1024.b{width}"
        case.add(f"@{is_first} {form.opcode if form.has(name) else plain} {', '.join([f'[{draft}]', *operands])}")
    if in_shared:
        in_first_warp = case.compute("pred", "setp.lt.u32", "thread", 32)
        opcode = form.opcode if form.has("cp_fenceproxy") else TO_GLOBAL
        case.add("bar.sync 0", f"@{in_first_warp} {opcode} [{place}], [block_cells], 128")
    is_kin = form.row.mnemonic == "fence"
    case.add(form.opcode if is_kin and form.has("release") else "fence.proxy.tensormap::generic.release.gpu")
    acquire = form.opcode if is_kin and form.has("acquire") else "fence.proxy.tensormap::generic.acquire.gpu"
    case.add(f"{acquire} [{place}], 128", "fence.proxy.async", "bar.sync 0")
    return place


def through_map(form: Form) -> Iterator[Case]:
    if form.has("im2col", "im2col_no_offs", "const", "param"):  # Only the host can make such a map.
        return
    case = Case(form)
    stores, rank = form.has("bulk_group"), rank_of(form)
    case.add("bar.sync 0")
    fill(case, "shared")
    case.add(f"st.global.v2.b64 [global_cell], {{{case.input('b64', 0)}, {case.input('b64', 1, 'noise')}}}")
    case.add("st.global.v2.b64 [global_cell+16], {5, 6}", "st.shared.v2.b64 [shared_cell+16], {3, 4}", "bar.sync 0")
    is_first = case.compute("pred", "setp.eq.u32", "thread", 0)
    base = "global_cell" if stores else case.compute("b64", "add.u64", "columns", column_offset("noise", 0))
    place = build_map(case, base, is_first)
    box, tile = f"[{place}, {vector(list(map(str, CORNER[:rank])))}]", f"[block_cells+{TILE}]"
    if form.has("prefetch") or form.row.mnemonic == "prefetch":
        case.run(box if form.has("tensor") else f"[{place}]", *policy(case))
    if stores:
        case.add(f"@{is_first} {form.opcode} {', '.join([box, tile, *policy(case)])}")
        case.add("cp.async.bulk.commit_group", "cp.async.bulk.wait_group 0", "fence.proxy.async", "bar.sync 0")
        dump(case, "global")
    else:
        mbarrier = f"[block_cells+{MBARRIER}]"
        is_kin = form.has("mbarrier::complete_tx::bytes")
        plain = f"cp.async.bulk.tensor.{rank}d.shared::cluster.global.mbarrier::complete_tx::bytes"
        rest = [case.compute("b16", "mov.b16", 1)] * form.has("multicast::cluster") + policy(case) * is_kin
        steps = [
            f"mbarrier.init.shared.b64 {mbarrier}, 1",
            "fence.proxy.async",
            f"mbarrier.arrive.expect_tx.shared.b64 _, {mbarrier}, {16 * 2**rank}",
            f"{form.opcode if is_kin else plain} {', '.join([tile, box, mbarrier, *rest])}",
        ]
        case.add(*(f"@{is_first} {step}" for step in steps), "bar.sync 0")
        await_phase(case, mbarrier[1:-1])
        case.add("bar.sync 0", f"@{is_first} mbarrier.inval.shared.b64 {mbarrier}")
        # The first cells may hold a draft of the map, whose bits are each device's own.
        case.add(f"@{case.compute('pred', 'setp.lt.u32', 'thread', 4)} st.shared.v2.b64 [shared_cell], {{0, 0}}")
        dump(case, "shared")
    case.add("bar.sync 0")
    yield case
