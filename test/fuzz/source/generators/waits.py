"""Threads that wait for each other, in loops of every shape. One that is not seen to wait must still let others run."""

from kernel import Holds, Kernel, Place, Together, generator, see, whole_warps


def look(k: Kernel, flag: str) -> str:
    """Reads a flag that goes from 0 to 1."""
    peek = k.name("peek")
    k.declarations.append(f"__device__ __noinline__ u32 {peek}(u32* flag) {{ return *(volatile u32*)flag; }}")
    volatile = f"*(volatile u32*)({flag})"
    atomics = [
        f"atomicAdd({flag}, 0u)",
        f"atomicOr({flag}, 0u)",
        f"atomicCAS({flag}, 1u, 1u)",
        f"atomicMin({flag}, 1u)",
    ]
    if k.chance(0.1):
        k.holds_only(Holds.ON_CPU)
        return f"WAITING((__threadfence(), *({flag})))"
    return f"WAITING({k.pick([volatile, volatile, volatile, k.pick(atomics), f'{peek}({flag})'])})"


def wait_for_flags(k: Kernel) -> str:
    """Waits for each of `flags[first]` to `flags[end - 1]`."""
    up, each, again = look(k, "flags + j"), "for (int j = first; j < end; j++)", k.name("again")
    return k.pick(
        [
            f"{each} while (!{up}) {{}}",
            f"{each} if (!{up}) j--;",
            f"{each} j -= 1 - {up};",
            f"for (int j = first; j < end;) j += {up};",
            f"for (int j = first; j < end;) if ({up}) j++;",
            f"{each} if (!{up}) j = first - 1;",
            f"for (int count = 0; count < end - first;) {{ count = 0; {each} count += {up}; }}",
            f"for (int j = first, up = first; up < end; j = j + 1 < end ? j + 1 : first) up = {up} ? up + 1 : first;",
            f"{each} for (u64 tries = 0; tries < 1ull << 50 && !{up}; tries++) {{}}",
            f"{each} for (u64 i = 0; i < 1ull << 50; i++) if ({up} > in[i & 63] % 2 * (m - {k.m})) break;",
            f"{each} {{ u32 seen[2] = {{}}; do seen[m & 1] = {up}; while (!seen[{k.m & 1} + m - {k.m}]); }}",
            f"{{ int j = first; {again}: if (j < end) {{ if ({up}) j++; goto {again}; }} }}",
        ]
    )


@generator(Together.BLOCK, Place.ALWAYS, share=6)
def flags(k: Kernel) -> str:
    """A loop that cannot end until another lane, warp or block has run is known by its shape."""
    spacing = k.pick([32, 32, 32, 16, 1])
    count = min(-(-k.threads // spacing), 4)
    place, member, chain = f"t / {spacing}", f"t % {spacing} == 0 && t < {count * spacing}", "min(me + 2, count)"
    ranges = [("0", "count", True), ("me + 1", chain, False), ("me + 1", "count", False), ("0", "me", False)]
    memory = f"u32* flags = {k.zero(2 * count * k.blocks)} + b * {2 * count};"
    if k.chance(0.2):  # Only earlier blocks are sure to have started.
        count, place, member, ranges = min(k.blocks, 4), "b", "t == 0 && b < count", [("0", "me", k.chance())]
        memory = f"u32* flags = {k.zero(2 * count)};"
    elif k.chance():
        memory = f"__shared__ u32 flags[{2 * count}];\nif (t < count) flags[t] = 0;\n__syncthreads();"
    first, end, raises_first = k.pick(ranges)
    if spacing < 32 and place != "b" and not raises_first:  # A GPU may keep the lane that could go on waiting too.
        k.holds_only(Holds.ON_CPU)
    raise_ = k.pick(["((volatile u32*)flags)[me] = 1;", "atomicExch(flags + me, 1u);", "atomicAdd(flags + me, 1u);"])
    publish = f"notes[me] = h;\n__threadfence();\n{raise_}"
    wait = f"{wait_for_flags(k)}\n__threadfence();\nfor (int j = first; j < end; j++) {see('notes[j]')}"
    return f"""const int count = {count};
        {memory}
        volatile u32* notes = flags + count;
        if ({member}) {{
        const int me = {place}, first = {first}, end = {end};
        {publish if raises_first else wait}
        {wait if raises_first else publish}
        }}"""


@generator(Together.BLOCK)
def locks(k: Kernel) -> str:
    """A loop around an atomic ends alone if it takes a ticket or retries a swap, but a lock can look like either."""
    busy, release = k.pick(
        [
            ("atomicCAS(lock, 0u, 1u)", "atomicExch(lock, 0u)"),
            ("atomicExch(lock, 1u)", "*(volatile u32*)lock = 0"),
            ("atomicAdd(lock, 1u)", "atomicExch(lock, 0u)"),
            ("atomicSub(lock, 1u)", "*(volatile u32*)lock = 0"),
            ("atomicInc(lock, ~0u)", "atomicExch(lock, 0u)"),
            ("atomicOr(lock, 2u) & 2", "atomicAnd(lock, ~2u)"),
            ("atomicMax(lock, 1u)", "atomicSub(lock, 1u)"),
        ]
    )
    inside = f"__threadfence();\n*total = *total + h;\n__threadfence();\n{release};"
    forms = [
        f"while (WAITING({busy})) {{}}\n{inside}",
        f"for (bool done = false; !done;) if (!WAITING({busy})) {{\n{inside}\ndone = true;\n}}",
        f"while (WAITING({busy})) while (WAITING(*(volatile u32*)lock)) {{}}\n{inside}",
        f"""u32 ticket = atomicAdd(lock, 1u);
            while (WAITING(((volatile u32*)lock)[1]) != ticket) {{}}
            {inside.replace(release, "atomicAdd(lock + 1, 1u)")}""",
    ]
    return f"""{k.block_array("lock", 3)}
        volatile u32* total = lock + 2;
        if (t == 0) lock[0] = lock[1] = lock[2] = 0;
        __syncthreads();
        if ({k.pick(["t < 6", "lane == 0", "lane % 11 == 1"])}) {{
        {k.pick(forms)}
        }}
        __syncthreads();
        {see("*total")}
        __syncthreads();"""


@generator(Together.BLOCK, share=2)
def rings_of_locks(k: Kernel) -> str:
    """A loop whose address moves ends alone, unless it comes round again."""
    count = k.number(2, 3)
    step = k.pick([f"i = (i + 1) % {count}", f"i = i + 1 == {count} ? 0 : i + 1", "i = next[i]"])
    takers = k.pick(["t < 6", "lane == 0"])
    return f"""__shared__ u32 locks[{count}], next[{count}];
        __shared__ volatile u32 totals[{count}];
        for (int i = t; i < {count}; i += {k.threads}) locks[i] = 0, totals[i] = 0, next[i] = (i + 1) % {count};
        __syncthreads();
        if ({takers}) {{
        int i = {k.below(count)};
        while (WAITING({k.pick(["atomicCAS(locks + i, 0u, 1u)", "atomicExch(locks + i, 1u)"])})) {step};
        __threadfence();
        totals[i] = totals[i] + h;
        __threadfence();
        atomicExch(locks + i, 0u);
        }}
        __syncthreads();
        {see(" + ".join(f"totals[{i}]" for i in range(count)))}
        __syncthreads();"""


@generator(Together.WARP, Place.ONCE, suits=whole_warps, share=2)
def warp_locks(k: Kernel) -> str:
    """A fence waits for the plain stores of a whole converged warp, on fibers too, so that one lane can unlock."""
    owner, word = k.number(0, 31), k.number(0, 31)
    other = f"{k.zero(k.total // 32)} + b * {k.threads // 32} + t / 32"
    to_fibers = f"if (lane < 3) {{ while (WAITING(atomicCAS({other}, 0u, 1u))) {{}} atomicExch({other}, 0u); }}"
    return f"""u32* words = {k.zero(k.total)} + b * {k.threads} + t - lane;
        for (bool busy = true; busy; busy = __shfl_sync(~0u, (int)busy, {owner}))
        if (lane == {owner}) busy = atomicOr(words + {word}, 1u) & 1;
        __syncwarp(~0u);
        u32 old = words[lane];
        words[lane] = old + 2 * __popc(__ballot_sync(~0u, {k.condition()}));
        __threadfence();
        IN_STEP(~0u);
        if (lane == {owner}) atomicAnd(words + {word}, ~1u);
        __syncwarp(~0u);
        {k.maybe(to_fibers, 0.7)}"""


@generator(Together.BLOCK, Place.ALWAYS, share=2)
def look_backs(k: Kernel) -> str:
    """A lane that polls its own column of a table waits for another block, and never for a lane beside it."""
    across = k.pick([0, 0, 1])
    earlier = f"table[(b - 1) * {k.threads} + t]"
    waits, source = k.pick(
        [("b > 0", earlier), ("b > 0", earlier), (f"t + 1 < min({k.threads}, 5)", f"table[b * {k.threads} + t + 1]")]
    )
    if across and waits == "b > 0":
        source = f"table[(b - 1) * {k.threads} + (t + 1) % {k.threads}]"
    return f"""volatile u32* table = {k.zero(k.total)};
        u32 sum = 0;
        if (b < 4) {{
        if ({waits}) while ((sum = WAITING({source})) == 0) {{}}
        table[b * {k.threads} + t] = (sum + h) | 1;
        }}
        {see("sum")}"""
