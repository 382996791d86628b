"""Warp operations, and code that counts on a warp's lanes being together."""

import math

from kernel import UNSIGNED, Holds, Kernel, Place, Together, generator, optional, see, whole_warps


def collective(k: Kernel, lanes: str, whole: bool) -> str:
    """A statement that all of `lanes` must reach. `whole` says that those are all 32."""
    value, width = k.pick([k.value(), k.value(), k.value(Together.BLOCK)]), k.pick([32, 32, 16, 8, 4])
    choices = [
        f"__shfl_sync({lanes}, {value}, {k.pick([f'__ffs({lanes}) - 1', f'31 - __clz({lanes})'])})",
        f"__{k.pick(['ballot', 'any', 'all'])}_sync({lanes}, {k.condition()})",
        f"__match_any_sync({lanes}, {value} % 3)",
        f"__reduce_{k.pick(['add', 'min', 'max', 'xor'])}_sync({lanes}, {value})",
    ]
    if whole:
        choices += [
            f"__shfl_{way}_sync({lanes}, {value}, {k.number(1, width - 1)}, {width})" for way in ("xor", "up", "down")
        ]
        choices += [f"__shfl_sync({lanes}, {value}, {k.below(32)}, {width})"]
    return f"{{ u32 got = {k.pick(choices)}; {see('got')} }}"


@generator(Together.WARP)
def warp_masks(k: Kernel) -> str:
    """A warp operation takes just the lanes of its mask, and its result is uniform only among those."""
    forms = [
        lambda: collective(k, "warp", k.threads % 32 == 0),
        lambda: (
            f"""bool in_it = {k.condition()};
            u32 lanes = __ballot_sync(warp, in_it);
            if (in_it) {collective(k, "lanes", False)}
            {k.maybe("else " + collective(k, "(warp & ~lanes)", False))}"""
        ),
        lambda: f"u32 lanes = __match_any_sync(warp, {k.below(3)});\n{collective(k, 'lanes', False)}",
        lambda: (
            f"""u32 lanes = warp;
            for (int left = {k.below(4)}; lanes = __ballot_sync(lanes, left > 0), left > 0; left--)
            {collective(k, "lanes", False)}"""
        ),
    ]
    return k.several(1, 2, lambda: f"{{\n{k.pick(forms)()}\n}}")


@generator(Together.WARP, suits=lambda block: not whole_warps(block), share=1)
def missing_lanes(k: Kernel) -> str:
    """A shuffle's source is there. Programs sum a partial warp with a full mask, and count on zero from the rest."""
    k.holds_only(Holds.ON_CPU)
    return f"""u32 v = {k.pick(["1", k.value(), k.value(Together.BLOCK)])};
        for (int d = {k.pick([16, 16, 4])}; d > 0; d /= 2) v += __shfl_{k.pick(["down", "xor"])}_sync(~0u, v, d);
        {see("v")}"""


@generator(Together.WARP)
def late_lanes(k: Kernel) -> str:
    """The lanes of a warp operation arrive together: not from different branches, nor on different trips of a loop."""
    tile = k.pick([32, 32, 32, 16, 8, 4])
    lanes = "warp" if tile == 32 else f"(warp & {(1 << tile) - 1}u << (lane & {32 - tile}))"
    through_memory = f"""box[t] = h;
        __syncwarp({lanes});
        {see(f"box[t - lane % {tile} + (lane + {k.number(1, 31)}) % __popc({lanes})]")}
        __syncwarp({lanes});"""
    meet = k.pick([through_memory, *[collective(k, lanes, tile == 32 and k.threads % 32 == 0)] * 2])
    return f"__shared__ u32 box[{k.threads}];\n{at_different_times(k, meet)}"


@generator(Together.BLOCK, share=2)
def late_threads(k: Kernel) -> str:
    """The same for the kind of barrier that threads may reach apart."""
    meet = f"box[t] = h;\nBARRIER(wrote);\n{see(f'box[(t + {k.number(1, 40)}) % {k.threads}]')}\nBARRIER(read);"
    return f"__shared__ u32 box[{k.threads}];\n{at_different_times(k, meet)}"


def at_different_times(k: Kernel, meet: str) -> str:
    """Every thread runs `meet` equally often."""
    draw, rounds = "h = h * 1664525 + 1013904223;", k.pick(["2", "3", "m % 3 + 1"])
    rejected, own = f"h >> 24 >= {k.number(60, 220)}", f"(int){k.index()}{k.pick(['', ' % 3', ' % 64'])}"
    forms = [
        f"for (int round = 0; round < {rounds};) {{\n{draw}\nif ({rejected}) continue;\n{meet}\nround++;\n}}",
        f"for (int round = 0; round < {rounds}; round++) {{\n{draw}\nif ({rejected}) round--;\nelse {{\n{meet}\n}}\n}}",
        f"for (int round = 0; round < {rounds}; round++) {{\ndo {draw} while ({rejected});\n{meet}\n}}",
        f"for (int i = 0, turn = {k.below(4)}; i < m + {4 - k.m}; i++) {{\n{draw}\nif (i == turn) {{\n{meet}\n}}\n}}",
        f"for (;;) {{\n{draw}\nif ({rejected}) continue;\n{meet}\nbreak;\n}}",
        f"if ({k.condition()}) {{\n{meet}\n{draw}\n}} else {{\nh ^= in[h % 64];\n{meet}\n}}",
        f"const bool early = {k.condition()};\nif (early) {{\n{meet}\n}}\n{draw}\nif (!early) {{\n{meet}\n}}",
        f"for (int i = 0;; i++) {{\n{draw}\nif (i < {own}) continue;\n{meet}\nbreak;\n}}",
        f"for (int i = {own}, done = 0; done < 2; i++) {{\n{draw}\nif (i < m * 5) continue;\n{meet}\ndone++;\n}}",
    ]
    return k.pick(forms)


def leaders(k: Kernel) -> list[str]:
    """Conditions of which one settles another, so that a compiler may thread a jump past what lies between."""
    first = k.pick([0, 0, 1, 5])
    return k.pick(
        [[f"lane == {first}"], [f"lane == {first}", f"lane != {first}"], ["lane < 4", "lane < 8"], ["chosen"]]
    )


@generator(Together.WARP, share=6)
def reconvergence(k: Kernel) -> str:
    """After a branch a warp is whole again, so its volatile accesses take place in the order of the program."""
    conditions = leaders(k)
    memory = k.pick(
        [f"__shared__ volatile u32 cells[{k.threads}];", f"volatile u32* cells = {k.out(k.total)} + b * {k.threads};"]
    )

    def neighbour() -> str:
        return f"cells[t - lane + {k.pick(['0', '1', '5', f'(lane + {k.number(1, 31)})'])} % __popc(warp)]"

    steps = [
        lambda: f"if ({k.pick(conditions)}) cells[t] = {k.value()};",
        lambda: f"if ({k.pick(conditions)}) cells[t] = {k.value()};",
        lambda: f"if ({k.pick(conditions)}) {k.out(k.total)}[g] = h;",
        lambda: f"if ({k.pick(conditions)}) atomicAdd((u32*)cells + t, 3u);",
    ]
    reads = [lambda: see(neighbour()), lambda: f"u32 v = {neighbour()}; IN_STEP(warp); cells[t] = v + lane;"]
    statements = [k.pick(reads if i % 2 else steps)() for i in range(k.number(3, 5))]
    if any("atomic" in each for each in statements):  # A GPU was seen to let the other lanes go ahead of one.
        k.holds_only(Holds.ON_CPU)
    body = "\n".join(optional(f"{{ {each} }} IN_STEP(warp);") for each in statements)
    return f"""{memory}
        const bool chosen = {k.condition()};
        cells[t] = h;
        __syncwarp(warp);
        {body}
        __syncwarp(warp);
        {see(neighbour())}
        __syncwarp(warp);"""


@generator(Together.WARP, Place.ONCE, share=2)
def printing(k: Kernel) -> str:
    """The same for `printf`, where the order shows. One warp prints, since warps have no order."""
    if k.prints:
        return ""
    k.prints, conditions = True, leaders(k)
    # The reference's lanes take turns in either order, so they print the same text.
    lines = [
        f'{f"if ({k.pick(conditions)}) " * (i % 2 == 0)}printf("{"abcde"[i]}{k.pick(["", " "])}%d", m + {i});'
        for i in range(k.number(3, 5))
    ]
    body = "\n".join(optional(f"{line} IN_STEP(warp);") for line in lines)
    return f"const bool chosen = {k.condition()};\nif (b == 0 && t < 32) {{\n__syncwarp(warp);\n{body}\n}}"


@generator(Together.WARP, suits=whole_warps, share=1)
def matrix_products(k: Kernel) -> str:
    """A tensor-core product is called with its operands in memory, and a loop of them may stay rolled."""
    operands = [k.pick([k.value(), k.value(Together.BLOCK), "(u32)c0", "in[g + i]"]) for _ in range(2)]
    return f"""i32 c0 = {k.below(99)}, c1 = 1;
        __syncwarp(~0u);
        for (int i = 0; i < {k.pick(["1", "2", "m"])}; i++) {{
        {k.maybe(f"if ({k.condition(Together.WARP)}) ", 0.3)}MULTIPLY_MATRICES(c0, c1, {", ".join(operands)});
        }}
        {see("c0")}
        {k.maybe(see("c1"), 0.8)}"""


@generator(Together.WARP, share=2)
def missing_syncwarps(k: Kernel) -> str:
    """A program has no race. Many lack `__syncwarp` and `volatile` where lanes swap data, which a GPU forgives."""
    k.holds_only(Holds.OPTIMISED_ON_CPU)
    kind, size = k.pick(UNSIGNED), math.gcd(k.threads, 32)
    other = k.pick([f"t ^ {k.number(0, size - 1)}", f"t ^ {size - 1}", f"(t & -{size}) + (t + m) % {size}"])
    return f"""__shared__ {kind} cells[{k.threads}];
        __syncwarp(warp);
        cells[t] = {k.value()};
        IN_STEP(warp);
        {k.maybe(f"if ({k.condition()}) ", 0.3)}{see(f"cells[{other}]", kind)}
        __syncwarp(warp);"""


@generator(Together.WARP, suits=whole_warps, share=1)
def tile_products(k: Kernel) -> str:
    """Products are put off until one's result is needed, and those that share operands are made together."""
    rows, columns, steps = k.number(1, 3), k.number(1, 3), k.number(1, 2)
    order = [(i, j, step) for i in range(rows) for j in range(columns) for step in range(steps)]
    order = k.pick([order, sorted(order, key=lambda each: each[2]), k.shuffled(order)])
    lines = []
    for i, j, step in order:
        lines.append(f"MULTIPLY_TILES(c[{i}][{j}], a[{step}][{i}], f[{step}][{j}]);")
        if k.chance(0.1):
            result = f"c[{i}][{j}][{k.number(0, 3)}]"
            lines.append(k.pick([see(result), f"a[0][0][1] = {result};", f"f[{steps - 1}][0][0] = {result};"]))

    def each(array: str, count: int, statement: str) -> str:
        return "\n".join(statement.replace("ITEM", f"{array}[{n}]").replace("N", str(n)) for n in range(count))

    fill = "ITEM = in[g + N] * {};"
    products = "\n".join(map(optional, lines))
    return f"""i32 c[{rows}][{columns}][4] = {{}};
        u32 a[{steps}][{rows}][4], f[{steps}][{columns}][2];
        {each("((u32*)a)", 4 * steps * rows, fill.format(k.number(1, 99)))}
        {each("((u32*)f)", 2 * steps * columns, fill.format("h"))}
        __syncwarp(~0u);
        for (int trip = 0; trip < {k.pick(["1", "m % 3"])}; trip++) {{
        {products}
        }}
        {each("((i32*)c)", 4 * rows * columns, see("ITEM"))}"""
