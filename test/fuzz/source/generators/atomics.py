"""Atomic updates, in forms whose outcome does not depend on their order."""

from kernel import Kernel, Place, Together, generator, optional, see

COMMUTING = ["atomicAdd", "atomicAdd", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor"]


def amount(k: Kernel, kind: str) -> str:
    return f"({kind})({k.pick(['1', k.value(), k.value(), k.value(Together.BLOCK)])})"


@generator(Together.BLOCK, Place.LAST, share=6)
def last_atomics(k: Kernel) -> str:
    """A worker may hold back an update that nothing after it can see, in its own thread or in another."""
    kind, update, bins = k.pick(["u32", "u32", "i32", "u64"]), k.pick(COMMUTING), k.pick([1, 1, 3, 40])
    spread = 1024 if bins == 3 and k.blocks < 3 and k.chance() else 1  # They meet in one slot of the worker's table.
    size = (bins - 1) * spread + 1
    updates = k.several(1, 2, lambda: f"{update}(&cells[{k.below(bins)} * {spread}], {amount(k, kind)});")
    afterwards = k.pick(
        [
            f"{k.out(k.total, kind)}[g] = cells[{k.below(bins)} * {spread}];",
            f"if (t % 5 == 0) {k.pick(COMMUTING)}(&cells[{k.below(bins)} * {spread}], {amount(k, kind)});",
            f"if (t == {k.number(0, k.threads - 1)}) cells[0] = h;",
        ]
    )
    together = k.pick([Together.THREAD, Together.WARP])
    role = k.condition(together)
    forms = [
        lambda: f"if ({role}) {{\n{updates}\nreturn;\n}}\n{k.barrier_after_leavers(together)}\n{afterwards}",
        lambda: f"if ({role}) {{\n{updates}\nBARRIER(updated);\n}} else {{\nBARRIER(looks);\n{afterwards}\n}}",
        lambda: f"{updates}\n__syncthreads();\n{afterwards}",
    ]
    if k.chance(0.3):
        loop = k.maybe(f"for (int i = {k.below(3)}; i < 3; i++) ")
        return f"out[g] = h;\n{kind}* cells = {k.out(size, kind)};\n{loop}{{\n{updates}\n}}"
    return f"out[g] = h;\n{kind}* cells = {k.out(size * k.blocks, kind)} + b * {size};\n{k.pick(forms)()}"


@generator(Together.BLOCK)
def histograms(k: Kernel) -> str:
    """A bin may be worked out again from the input, unless that has changed; lanes that share a bin all count."""
    kind, bins, source = (
        k.pick(["u32", "u32", "i32", "u64", "float"]),
        k.pick([1, 2, 16, 64]),
        k.pick(["u8", "u16", "u32"]),
    )
    update = "atomicAdd" if kind == "float" else k.pick(COMMUTING)
    bin_ = k.pick([f"v & {bins - 1}", f"(v >> 2) & {bins - 1}", f"v % {bins}", f"(v ^ m) & {bins - 1}"])
    return f"""{k.block_array("bins", bins, kind)}
        for (int i = t; i < {bins}; i += {k.threads}) bins[i] = 9 * i;
        __syncthreads();
        {source}* items = {k.out(3 * k.total, source)} + b * {3 * k.threads};
        for (int i = t; i < {k.pick([k.threads, f"m + {k.number(1, 3 * k.threads) - k.m}"])}; i += {k.threads}) {{
        u32 v = items[i];
        {k.maybe("items[i] = v * 3 + 1;", 0.4)}
        {k.maybe(f"if ({k.condition()}) ", 0.3)}{update}(&bins[{bin_}], ({kind})({k.pick(["1", "v & 63", "m"])}));
        }}
        __syncthreads();
        {see(f"bins[t % {bins}]", kind)}
        __syncthreads();"""


@generator(place=Place.ONCE)
def tickets(k: Kernel) -> str:
    """Lanes that update one address together each get a result that some order of them would give."""
    groups, step = k.pick([1, 1, 2, 5]), k.number(1, 3)
    counter = f"{k.zero(groups)} + {k.below(groups)}"
    take = k.pick(
        [
            f"ticket = atomicAdd(counter, {step}u) / {step};",
            "ticket = atomicInc(counter, ~0u);",
            "ticket = -atomicSub(counter, 1u);",
            "for (u32 seen; (seen = atomicCAS(counter, ticket, ticket + 1)) != ticket;) ticket = seen;",
        ]
    )
    return f"""if ({k.condition()} || g % 16 == 0) {{
        u32 *counter = {counter}, ticket = 0;
        {take}
        atomicAdd({k.zero(k.total)} + ticket, 1u);
        {k.maybe(see(f"{k.pick([*COMMUTING, 'atomicExch'])}({k.out(k.total)} + g, h)"))}
        }}"""


@generator(Together.BLOCK)
def own_cells(k: Kernel) -> str:
    """Updates at consecutive addresses may be one vector operation, where no other worker makes any."""
    kind = k.pick(["u32", "i32", "u64", "float"])
    update = k.pick(["atomicAdd", "atomicExch", *([] if kind == "float" else COMMUTING)])
    call = f"{update}(&cells[t + {k.pick(['0', '1', 'm % 2'])}], ({kind})({k.value()} & 1023))"
    return f"""{k.block_array("cells", k.threads + 1, kind)}
        for (int i = t; i <= {k.threads}; i += {k.threads}) cells[i] = 5 * i;
        __syncthreads();
        {k.maybe(f"if ({k.condition()}) ", 0.3)}{k.pick([call + ";", see(call, kind)])}
        __syncthreads();
        {see("cells[t]", kind)}
        __syncthreads();"""


@generator(Together.BLOCK, share=2)
def crowded_sums(k: Kernel) -> str:
    """Where most lanes are active, the others may add nothing to an active lane's cell."""
    kind, (place, count) = k.pick(["u32", "i32", "u64"]), k.permutation("t", k.threads)
    call = f"atomicAdd(&cells[{place}], {amount(k, kind)})"
    return f"""{k.block_array("cells", count, kind)}
        for (int i = t; i < {count}; i += {k.threads}) cells[i] = 5 * i;
        __syncthreads();
        if ({k.value()} % {k.pick([5, 9, 30])}) {k.pick([call + ";", see(call, kind)])}
        __syncthreads();
        {see(f"cells[{place}]", kind)}
        __syncthreads();"""


@generator(Together.BLOCK)
def record_sums(k: Kernel) -> str:
    """A lane may add to neighbouring fields at once, though other lanes' records overlap its own."""
    kind, cells = k.pick(["float", "float", "double"]), k.pick([1, 5, 60])
    fields = list(range(k.number(2, 6)))
    fields = k.pick([fields, fields, k.shuffled(fields)])
    lines = [f"atomicAdd(cell + {field}, ({kind})({k.value()} & 255));" for field in fields]
    if k.chance(0.3):
        lines.insert(k.number(1, len(fields)), k.pick([see(f"in[{k.index()}]"), "atomicAdd(cell, 1);"]))
    updates = "\n".join(map(optional, lines))
    return f"""{k.block_array("sums", 2 * cells + 6, kind)}
        for (int i = t; i < {2 * cells + 6}; i += {k.threads}) sums[i] = i % 3;
        __syncthreads();
        {k.maybe(f"if ({k.condition()}) ", 0.4)}{{
        {kind}* cell = sums + {k.pick([k.below(2 * cells), f"t % {cells} * 2"])};
        {updates}
        }}
        __syncthreads();
        {see(f"sums[t % {2 * cells + 6}]", kind)}
        __syncthreads();"""


@generator(Together.BLOCK, Place.ONCE)
def filters(k: Kernel) -> str:
    """Lanes that add to one counter get runs that do not overlap. Stores are packed only if no gap lies between."""
    kind, counter_kind, most = k.pick(["u32", "u64"]), k.pick(["u32", "i32", "u64"]), k.pick([1, 1, 3])
    size = most * k.threads
    return f"""{k.block_array("counter", 1, counter_kind)}
        {kind}* kept = {k.out(size * k.blocks, kind)} + b * {size};
        if (t == 0) *counter = 0;
        __syncthreads();
        if ({k.condition()}) {{
        int count = 1 + {k.pick(["h", "m"])} % {most}, first = atomicAdd(counter, ({counter_kind})count);
        kept[first] = h;
        for (int i = 1; i < count; i++) kept[first + i] = i;
        }}
        __syncthreads();
        {kind} sum = 0;
        for (int i = 0; i < (int)*counter; i++) sum += kept[i] * kept[i];
        __syncthreads();
        for (int i = t; i < (int)*counter; i += {k.threads}) kept[i] = 0;
        {see("sum", kind)}"""
