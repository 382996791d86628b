"""Local arrays, whose frames a gang interleaves if it can."""

from kernel import BYTES, UNSIGNED, Kernel, Together, generator, see


def filled(k: Kernel, name: str, kind: str, count: int) -> str:
    """The count of trips is known only at run time, which keeps the array in memory."""
    value = k.pick(["h * (i + 1) >> 9", "in[i] + g", "in[g + i]"])
    return f"{kind} {name}[{count}];\nfor (int i = 0; i < m + {count - k.m}; i++) {name}[i] = {value};"


@generator(share=6)
def local_arrays(k: Kernel) -> str:
    """Each access of a frame is aligned to its size, whatever the widths and lengths of the arrays in it."""
    kinds = k.pick([UNSIGNED, ["u8"], ["u8", "u16"]])
    lengths = k.shuffled([k.pick([3, 5, 7, 19]), k.pick([8, 16, 24]), k.number(1, 32)][: k.pick([1, 2, 2, 2, 3])])
    arrays = [(f"a{i}", k.pick(kinds), count) for i, count in enumerate(lengths)]
    # nvcc aligns a local array of bytes as its length allows, which hash functions rely on.
    can_widen = [(name, kind, count) for name, kind, count in arrays if count % 8 == 0]

    def access() -> str:
        name, kind, count = k.pick(arrays)
        if can_widen and k.chance():
            name, narrow, count = k.pick(can_widen)
            kind = k.pick([each for each in UNSIGNED if BYTES[each] <= max(4, BYTES[narrow])])
            name, count = f"({kind}*){name}", count * BYTES[narrow] // BYTES[kind]
        element = f"p[{k.below(count)}]"
        every = f"for (int i = 0; i < m + {count - k.m}; i++) {see('p[i]', kind)}"
        use = k.maybe(f"if ({k.condition()}) ", 0.3) + k.pick([see(element, kind), f"{element} += h;", every])
        # Without the variable, clang would go by the array's own alignment and move single bytes.
        return f"{{ {kind}* p = {name}; {use} }}"

    ending = "\n".join(see(f"{name}[{k.below(count)}]", kind) for name, kind, count in arrays)
    return "\n".join([*(filled(k, *array) for array in arrays), k.several(1, 4, access), ending])


@generator(share=6)
def local_pointers(k: Kernel) -> str:
    """A local address is an offset in a frame: it is not null, and orders and subtracts as an address does."""
    kind, count = k.pick(UNSIGNED), k.number(2, 9)
    length, test = f"(m + {count - k.m})", k.pick(["% 3 == 0", "& 4", "% 8 < 7"])
    elsewhere = k.pick(["nullptr", "nullptr", "other", f"{k.out(k.total, kind)} + g"])
    uses = [
        lambda: (
            f"""{kind}* found = {elsewhere};
            for (int i = {k.below(2)}; i < {length}; i++)
            if (cells[i] {test}) {{ found = cells + i; {k.maybe("break;")} }}
            {see("found ? *found : 77", kind)}"""
        ),
        lambda: (
            f"""{kind}* best = nullptr;
            for ({kind}* p = cells; p {k.pick(["<", "!="])} cells + {length}; p++)
            if (!best || *p {k.pick("<>")} *best) best = p;
            {see("*best + (best - cells)", kind)}"""
        ),
        lambda: (
            f"""{kind}* p = cells + {k.below(count + 1)};
            while ({k.pick(["--p >= cells", "p-- > cells", "p-- != cells"])}) {see("*p", kind)}"""
        ),
        lambda: f"""for ({kind}* p = cells + {k.below(count)}; p >= cells; p -= {k.number(1, 3)}) {see("*p", kind)}""",
        lambda: (
            f"""{kind} *low = cells + {k.below(count)}, *high = cells + {length} - 1;
            for (; low < high; low++, high--) {{ {kind} kept = *low; *low = *high; *high = kept; }}
            {see(f"cells[{k.below(count)}] + (low == high)", kind)}"""
        ),
        lambda: (
            f"""{kind}* table[3] = {{cells, {elsewhere}, cells + 1}};
            if ({kind}* p = table[{k.below(3)}]) *p += h;
            {see("cells[0] + cells[1] + other[0]", kind)}"""
        ),
    ]
    arrays = k.shuffled(
        [filled(k, "cells", kind, count), filled(k, "other", kind, 2) if k.chance() else f"{kind} other[1] = {{4}};"]
    )
    return "\n".join([*arrays, k.several(1, 2, lambda: f"{{\n{k.pick(uses)()}\n}}")])


@generator(Together.BLOCK, suits=lambda block: block[0] <= 16 and block[1] > 1)
def idle_rows(k: Kernel) -> str:
    """A row with no active lane is pointed at memory where rewriting the old bytes does no harm."""
    kind, own, count = k.pick([*UNSIGNED, "u64"]), k.pick(UNSIGNED), k.pick([2, 4, 8])
    width, rows = k.block[0], k.threads // k.block[0]
    cell = "tile[row][threadIdx.x]"
    steps = [
        lambda: f"old = {cell};",
        lambda: f"mine[{k.below(count, k.pick([Together.THREAD, Together.BLOCK]))}] = old;",
        lambda: f"{cell} = old + {k.number(1, 9)};",
        lambda: see(f"mine[{k.below(count)}]", own),
    ]
    order = [steps[0], *(k.pick(steps) if k.chance(0.3) else step for step in steps[1:])]
    active = k.pick(
        [f"row >= m % {rows}", "row & 1", f"row != {k.number(0, 2)}", f"row > 0 && {k.condition()}", "row >= m"]
    )
    return f"""__shared__ {kind} tile[{rows}][{k.pick([width, width + 1, 32])}];
        const int row = {"threadIdx.y" if k.block[2] == 1 else "threadIdx.z * blockDim.y + threadIdx.y"};
        {filled(k, "mine", own, count)}
        {cell} = h;
        __syncthreads();
        if ({active}) {{
        {kind} old = 0;
        {chr(10).join(step() for step in order)}
        }}
        __syncthreads();
        for (int i = 0; i < m + {count - k.m}; i++) {see("mine[i]", own)}
        {see(f"tile[row][{width - 1} - threadIdx.x]", kind)}
        __syncthreads();"""
