"""Barriers, and what must cross them: values in registers, and stores of threads that have left."""

from kernel import UNSIGNED, Holds, Kernel, Place, Together, generator, optional, see, several_warps


@generator(Together.BLOCK, share=6)
def phases(k: Kernel) -> str:
    """A value that crosses a barrier may be computed again only if nothing that it was made from can change."""
    kind = k.pick(UNSIGNED)
    place, count = k.permutation("t", k.threads)

    def barrier() -> str:
        vote = see(f"__syncthreads_{k.pick(['count', 'or', 'and'])}({k.condition()})")
        return k.pick(["__syncthreads();", "__syncthreads();", vote])

    def phase() -> str:
        writers = k.pick([k.condition(), f"t < {k.number(1, 8)}", f"t > {k.number(0, k.threads)}", "true"])
        source = k.pick([k.below(count), k.below(count, Together.BLOCK), f"(t + 1) % {count}"])
        text = f"""{{
            {kind} kept = cells[{source}];
            bool flag = kept & 4;
            {barrier()}
            if ({writers}) cells[{place}] = {k.pick(["h", "kept + 1", "t"])};
            {barrier()}
            {see("flag ? kept : kept / 3", kind)}
            }}"""
        together = k.pick(["", "", f"if ({k.condition(Together.BLOCK)}) ", "for (int i = 0; i < m % 3 + 1; i++) "])
        return optional(together) + text

    return f"""{k.block_array("cells", count, kind)}
        for (int i = t; i < {count}; i += {k.threads}) cells[i] = h + i;
        __syncthreads();
        {k.several(1, 2, phase)}
        {see(f"cells[{place}]", kind)}
        __syncthreads();"""


@generator(Together.BLOCK, Place.ONCE, share=2)
def read_only_loads(k: Kernel) -> str:
    """What is loaded as read-only stays unchanged. Programs break that by working in place, past a barrier."""
    k.holds_only(Holds.ON_CPU)
    start, kind = k.out_words, k.pick(["u32", "u32", "u8", "u64"])
    cells = k.out(k.total, kind)
    source = f"b * {k.threads} + {k.pick(['t', k.below(k.threads), '0'])}"
    load = k.pick([f"__ldg({cells} + {source})", f"((const {kind}*)(alias + {start}))[{source}]"])
    target = k.pick([f"{k.threads - 1} - t", f"(t + m) % {k.threads}"])
    return f"""{kind} kept = {load};
        {k.maybe(see("kept", kind), 0.3)}
        __syncthreads();
        {cells}[b * {k.threads} + {target}] = kept {k.pick(["", "+ t"])};
        {k.maybe("__syncthreads();" + see("kept", kind), 0.3)}"""


@generator(Together.BLOCK, Place.LAST, share=6)
def early_exits(k: Kernel) -> str:
    """What a thread wrote before it left is there for the threads that go on past a barrier."""
    kind, rounds = k.pick(UNSIGNED), k.number(1, 3)
    leaves = k.pick(
        [f"t >= {k.threads} >> (round + 1)", "(t >> round & 1)", "(h >> 7 & 3) == 0", f"round == {k.below(4)}"]
    )
    together = k.pick([Together.THREAD, Together.THREAD, Together.WARP])
    leaves = k.condition(together) if together else leaves
    write = k.pick(["*slot = h;", "*slot = h;", f"*(volatile {kind}*)slot = h;", "*slot += h;"])
    if kind in ("u32", "u64") and k.chance(0.3):
        write = f"atomicExch(slot, ({kind})h);"
    write = k.pick(
        [write, write, f"for (int i = 0; i <= {k.below(3)}; i++) {{ {write} h++; }}", f"if ({k.condition()}) {write}"]
    )
    exit_ = k.pick(["return;", "return;", "goto leave;", "EXIT();"])
    distance = k.pick([1, "m", f"({k.threads} >> (round + 1))"])
    stay = f"{k.barrier_after_leavers(together)}\n" + see(
        f"slots[round * {k.threads} + (t + {distance}) % {k.threads}]", kind
    )
    leave = f"{kind}* slot = slots + round * {k.threads} + t;\n{write}\n{k.maybe('out[g] = h;')}\n{exit_}"
    step = k.pick([f"if ({leaves}) {{\n{leave}\n}}\n{stay}", f"if (!({leaves})) {{\n{stay}\n}} else {{\n{leave}\n}}"])
    if k.chance(0.2):  # The way out leads through a function's result.
        body = f"if ({leaves}) {{\n{leave.replace(exit_, 'return false;')}\n}}\n{stay}\nreturn true;"
        step = f"if (![&] {{\n{body}\n}}()) {exit_}\n{k.maybe(k.barrier_after_leavers(together))}"
    return f"""{k.block_array("slots", rounds * k.threads, kind)}
        for (int round = 0; round < {rounds}; round++) slots[round * {k.threads} + t] = round;
        __syncthreads();
        {k.pick(["", "#pragma unroll 1"])}
        for (int round = 0; round < {k.pick([rounds, f"min(m, {rounds})"])}; round++) {{
        {step}
        }}
        leave:
        out[g] = h;"""


@generator(Together.BLOCK, suits=several_warps, share=2)
def split_barriers(k: Kernel) -> str:
    """The threads at a barrier are not always at one instruction, nor always the whole block."""
    other = f"cells[(t + {k.number(1, 63)}) % 64]"
    role = k.pick([k.condition(), k.condition(Together.WARP)])
    apart = f"""if ({role}) {{
        cells[t] = h;
        BARRIER(one);
        {see(other)}
        }} else {{
        cells[t] = ~h;
        BARRIER(other);
        h ^= {other};
        }}"""
    some = f"if (t < 64) {{\ncells[t] = h;\nBARRIER_OF_SOME({k.number(1, 15)}, 64);\n{see(other)}\n}}"
    return f"{k.block_array('cells', k.threads)}\n{k.pick([apart, apart, some])}\n__syncthreads();"


@generator(Together.BLOCK, suits=several_warps, share=2)
def missing_barriers(k: Kernel) -> str:
    """A program has no race. Many lack the barrier before a block-wide sum is used again, which a GPU forgives."""
    k.holds_only(Holds.OPTIMISED_ON_CPU)
    warps = k.threads // 32
    total = k.pick(
        [
            f"for (int w = 0; w < {warps}; w++) {see('parts[w]')}",
            see(f"__reduce_add_sync(~0u, lane < {warps} ? parts[lane] : 0)"),
        ]
    )
    one_sum = f"""{{
        u32 v = ((const volatile u32*)in)[g + h % 64];
        for (int d = 16; d > 0; d /= 2) v += __shfl_{k.pick(["xor", "down"])}_sync(~0u, v, d);
        if (lane == 0) parts[t / 32] = v;
        __syncthreads();
        {total}
        NO_WARP_FAR_AHEAD();
        }}"""
    sums = k.pick([f"for (int i = 0; i <= m; i++) {one_sum}", f"{one_sum}\n{one_sum}"])
    return f"__shared__ u32 parts[{warps}];\n{sums}\n__syncthreads();"


@generator(Together.BLOCK, share=2)
def kept_keys(k: Kernel) -> str:
    """A GPU's text computes again after a barrier what it derived from values that it keeps."""
    digit = k.pick(["(keys[i] >> m) & 15", "((keys[i] ^ n) >> 3) & 15", "(keys[i] * 5 + m) & 15"])
    each = "\n#pragma unroll\nfor (int i = 0; i < 18; i++)"
    return f"""__shared__ u32 counts[16];
        u32 keys[18];
        for (int i = t; i < 16; i += {k.threads}) counts[i] = 0;
        {each} keys[i] = in[{k.index()} + 7 * i];
        __syncthreads();
        {each} atomicAdd(&counts[{digit}], 1);
        __syncthreads();
        {each} {k.maybe(f"if ({k.condition()}) ", 0.3)}{see(f"counts[{digit}]")}
        u32* sorted = {k.out(18 * k.total)} + 18 * g;
        {each} sorted[i] = keys[i];
        __syncthreads();"""
