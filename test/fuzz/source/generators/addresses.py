"""Indices that look regular and are not quite: they wrap, meet a clamp or an edge, or cross a row."""

from kernel import BYTES, FARTHEST_INDEX, INTEGERS, UNSIGNED, Holds, Kernel, Together, generator, optional, see

NARROW = {"i8": (-128, 127), "u8": (0, 255), "i16": (-32768, 32767), "u16": (0, 65535)}


def read(k: Kernel, index: str) -> str:
    kind = k.pick([*INTEGERS, "u32", "u32", "u32"])
    return see(f"((const {kind}*)in)[{index}]", kind)


@generator()
def narrow_indices(k: Kernel) -> str:
    """A constant moves out of an index, and a stride survives a widening, only if the narrow sum does not wrap."""
    k.holds_only(Holds.ON_GPU)  # nvcc 13.0 gets some of these wrong.

    def access() -> str:
        kind = k.pick(list(NARROW))
        least, most = NARROW[kind]
        loaded = f"((const {k.pick([kind, kind, *NARROW])}*)in)[{k.index()}]"
        source = k.pick([loaded, loaded, f"({kind})h", f"({kind})({k.index()} + {most - k.number(0, 40)})"])
        step = k.pick([1, 10, 100, k.number(1, most), most // 2])
        index = f"({kind})({source} {k.pick(['+', '+', '-', '|', '^'])} {step})"
        if k.chance(0.15):  # The same in 32 bits, where it takes a large constant to come back to the array.
            large = k.pick([1 << 31, 1 << 30, 3 << 30]) + k.number(-50, 50)
            cell = f"((volatile u32*){k.out(k.total)})[g]"
            return f"{{ {cell} = h % 200 - {large + 100}u; {read(k, f'(int)({cell} + {large}u)')} }}"
        if k.chance(0.3):
            return f"""{{
                {kind} at = {source};
                for (int i = 0; i < {k.pick(["m", "3"])}; i++, at += {step}) {read(k, "at")}
                }}"""
        return read(
            k, k.pick([index, index, f"{index} + {k.number(-9, 9)}", f"({k.pick(list(NARROW))})({index} - {least})"])
        )

    return k.several(1, 3, access)


def bent_index(k: Kernel, steps: int) -> tuple[str, int]:
    """An int expression, and a bound on its magnitude."""
    if steps == 0:
        return f"(int){k.index()}", 4096
    inner, bound = bent_index(k, steps - 1)
    small, power, divisor = (
        k.number(1, 70),
        1 << k.number(1, 10),
        k.pick([3, 7, 48, 100, 257, 300, "n", "m", "(m + 60)"]),
    )
    near_wrap = f"((u32){inner} + {k.pick([1 << 31, 1 << 32]) - k.number(1, 150)}u)"
    factor, extreme = k.pick([2, 3, 4, 5, 8, -1, -2]), k.pick(["min", "max"])
    text, bound = k.pick(
        [
            (f"{inner} {k.pick('+-')} {small}", bound + small),
            (
                f"{inner} {k.pick('+-')} (int){k.index(k.pick(list(Together)[:: 2 if k.anonymous else 1]))}",
                bound + 4096,
            ),
            (f"{inner} + (int)y * {k.pick(['n', small])}", bound + 100 * max(k.n, small)),
            (f"n - {inner}", bound + k.n),
            (f"{inner} * {factor}", bound * abs(factor)),
            (f"{inner} / {divisor}", bound),
            (f"{inner} % {divisor}", bound),
            (f"{inner} >> {k.number(1, 5)}", bound),
            (f"{inner} & {k.pick([power - 1, -power, 4095, small])}", bound + 4096),
            (f"{inner} {k.pick('^|')} {k.pick([small, power, 'm', -1])}", 2 * bound + 2048),
            (f"{extreme}({inner}, {k.pick([small, 'n - 1', 0, 'm'])})", bound + k.n + small),
            (f"(int)({k.pick(list(NARROW))}){inner}", 65536),
            (f"{k.condition(k.pick([Together.THREAD, Together.BLOCK]))} ? {inner} : {small}", bound + small),
            (f"(int)({near_wrap} >> {k.number(20, 31)})", 4096),
            (f"(int)({near_wrap} % {k.pick([1000, 4096, 'n'])})", 4096),
            (f"(int)(({k.pick(['i64', 'u64'])})({k.pick(['i32', 'u32'])}){near_wrap} % 5003)", 5003),
        ]
    )
    return (f"({text})", bound) if bound < FARTHEST_INDEX else (f"({inner} % 1000)", 1000)


@generator(share=8)
def strides(k: Kernel) -> str:
    """An affine index keeps its stride through arithmetic, or a test at run time notices that it did not."""

    def access() -> str:
        index = bent_index(k, k.number(1, 4))[0]
        if k.chance(0.7):
            return read(k, index) if k.chance(0.85) else see(index)
        kind, (place, count) = k.pick(UNSIGNED), k.permutation("g", k.total)
        return f"{k.maybe(f'if ({k.condition()}) ')}{k.out(count, kind)}[{place}] = h + {index};"

    return k.several(1, 3, access)


@generator()
def edges(k: Kernel) -> str:
    """A comparison that a gang's first and last lanes agree on holds for the lanes between."""

    def test() -> str:
        kind = k.pick(["i32", "i32", "u32", "i64", "u64"])
        top = 1 << 8 * BYTES[kind]
        shift = k.pick([0, 0, -k.number(1, 70), top // 2 - k.number(1, 70)]) % top
        plain, relation = f"u{kind[1:]}", k.pick(["<", "<=", ">", ">="])

        def side() -> str:
            return f"({kind})(({plain}){k.index()} * {k.pick([1, 1, 1, 2, 3])} + ({plain}){shift}ull)"

        near = f"({kind})({k.pick(['n', 'm', 'n / 2', k.number(0, 130)])} + ({plain}){shift}ull)"
        bound = k.pick([near, near, f"({kind}){k.pick([0, -1, 1, 32, 64, 65, -40, 'n', '-m'])}"])
        merged = f"{side()} {relation} {bound} {k.pick(['&&', '||'])} ({kind})(y - {k.number(0, 2)}) {relation} {bound}"
        return k.pick([f"{side()} {relation} {bound}", f"{bound} {relation} {side()}", f"({merged})"])

    def guarded() -> str:
        condition = k.pick([" && ", " || "]).join(test() for _ in range(k.number(1, 2)))
        action = k.pick([f"{k.out(k.total)}[g] = h;", read(k, f"g + {k.number(-3, 3)} + 3"), "h ^= 0x5555;"])
        return f"if ({condition}) {action}"

    return k.several(1, 3, guarded)


@generator()
def records(k: Kernel) -> str:
    """Accesses that together cover an array of small records may be made at once, if nothing between them aliases."""
    kind, fields = k.pick(UNSIGNED), k.number(2, 5)
    place = k.pick(["g", "g", f"({k.total - 1} - g)"])
    own = f"{k.out(k.total * fields, kind)} + {place} * {fields}"

    def touch(action: str) -> str:
        chosen = k.shuffled(range(fields)) if k.chance(0.7) else [k.number(0, fields - 1) for _ in range(fields)]
        lines = [action.replace("#", str(field)) for field in chosen]
        if k.chance(0.4):
            between = [f"own[{k.below(fields)}] = h;", see(f"same[{k.number(0, fields - 1)}]", kind), "same[0] += 3;"]
            lines.insert(k.number(1, fields), k.pick(between))
        return k.maybe(f"if ({k.condition()}) ", 0.3) + "{\n" + "\n".join(map(optional, lines)) + "\n}"

    actions = [see("given[#]", kind), see("own[#]", kind), "own[#] = h + #;", "own[#] += given[#];"]
    return f"""const {kind}* given = (const {kind}*)in + {k.index()} * {fields} + {k.number(0, 2)};
        {kind} *own = {own}, *same = own + (m - {k.m});
        {k.several(1, 3, lambda: touch(k.pick(actions)))}"""


@generator(Together.BLOCK, suits=lambda block: (size := block[0] * block[1] * block[2]) > 1 and size & (size - 1) == 0)
def swizzles(k: Kernel) -> str:
    """The lanes of `a[i ^ k]` cover one aligned run of memory, whichever of them are active."""
    kind, offset = k.pick(["u32", "u32", "u32", "u16", "u64"]), k.pick([0, 0, 1, 4, 8])
    flip = k.pick(["d", "d", "(2 * d - 1)", f"((d + m) & {k.threads - 1})", f"((d + t / 16) & {k.threads - 1})"])
    exchange = f"""if ((t ^ d) > t && keys[t] > keys[t ^ d]) {{
        {kind} other = keys[t ^ d];
        keys[t ^ d] = keys[t], keys[t] = other;
        }}"""
    move = f"""{kind} other = {k.condition()} ? keys[t ^ {flip}] : 7;
        __syncthreads();
        {k.maybe(f"if ({k.condition()}) ")}keys[t ^ d] = other + t;"""
    first, end = k.pick([1, max(k.threads // 8, 1)]), k.pick(["m * 8", "m * 64", 4])
    return f"""{k.block_array("room", k.threads + offset, kind)}
        {kind}* keys = room + {offset};
        keys[t] = h;
        __syncthreads();
        {k.pick(["", "#pragma unroll 1"])}
        for (int d = {first}; d < min({k.threads}, {end}); d *= 2) {{
        {k.pick([exchange, move])}
        __syncthreads();
        }}
        {see("keys[t]", kind)}"""


@generator()
def grid_strides(k: Kernel) -> str:
    """Neighbouring blocks may be joined, or take a loop's trips in turn, without a thread noticing."""
    kind, count = k.pick(UNSIGNED), k.number(1, 4 * k.total)
    flat = k.block[1:] == (1, 1)
    step = "gridDim.x * blockDim.x" if flat else f"gridDim.x * {k.total // k.grid[0]}"
    start, base = "g", k.out(count, kind)
    if not k.anonymous and k.chance(0.3):
        count = k.number(1, 4 * k.threads)
        start, base = "t", f"{k.out(count * k.blocks, kind)} + b * {count}"
        step = "blockDim.x" if flat and k.chance() else str(k.threads)
    tells_blocks_apart = k.pick(["blockIdx.x", "threadIdx.x", "blockDim.x", "gridDim.x", "x / blockDim.x"])
    statements = [
        f"cells[i] = h + in[i + {k.number(0, 5)}];",
        see("cells[i]", kind),
        f"if (in[i] % 7 == 0) {k.pick(['break', 'continue'])};",
        see(tells_blocks_apart),
        "cells[i] += i;",
    ]
    return f"""{kind}* cells = {base};
        for ({k.pick(["int", "u32", "u64"])} i = {start}; i < m + {count - k.m}; i += {step}) {{
        {k.several(1, 3, lambda: k.pick(statements))}
        }}
        {k.maybe(see(tells_blocks_apart), 0.3)}"""


@generator(Together.BLOCK, share=2)
def backward_walks(k: Kernel) -> str:
    """A pointer stays within its array. One that stops just before it is below it, even at the start of a space."""
    k.holds_only(Holds.ON_GPU)
    kind, count, table = k.pick(UNSIGNED), k.number(2, 8), k.name("table")
    values = ", ".join(str(k.number(0, 255)) for _ in range(count))
    k.declarations.append(f"{k.pick(['__constant__', '__device__'])} {kind} {table}[] = {{{values}}};")
    shared = f"""__shared__ {kind} cells[{count}];
        for (int i = t; i < {count}; i += {k.threads}) cells[i] = h + i;
        __syncthreads();"""
    array, setting = k.pick([("cells", shared), ("cells", shared), (table, "")])
    if k.record is None and k.chance(0.3):
        k.record, array, setting = k.name("Row"), "record.cells", ""
        k.declarations.append(f"struct {k.record} {{ {kind} cells[{count}]; }};")
    last = f"const {kind}* p = {array} + {k.below(count)}"
    loop = k.pick([f"for ({last}; p >= {array}; p -= {k.pick([1, 2, 'm'])})", f"for ({last} + 1; --p >= {array};)"])
    return f"{setting}\n{loop} {see('*p', kind)}\n__syncthreads();"


@generator(share=6)
def rings(k: Kernel) -> str:
    """A counter keeps its stride from trip to trip, or its guard notices, and it may come into step again."""
    size, kind = k.pick(["n", "(m + 40)", "(n + 300)", "1000", "m"]), k.pick(["i32", "i32", "u32", "i64"])
    step = k.pick(["1", "1", "3", "m", "37"])
    advance = k.pick(
        [
            f"(at + {step}) % {size}",
            f"(at + {step}) % {size}",
            f"(at + {step}) % (i32)({size} * (i % 3 - 1) | 1)" if kind != "u32" else f"(at + 5) % {size}",
            f"(at + {step}) & 1023",
            f"min(at + {step}, ({kind}){size})",
            f"(at + {step} + {size}) % {size}",
            f"(i16)(at + 9000 * {step})" if kind != "u32" else f"(u16)(at + 9000 * {step})",
        ]
    )
    leave = k.pick([f"at == ({kind}){k.index()} + {k.pick([0, 9])}", f"at != ({kind})x + i", "h % 9 == 0"])
    return f"""{k.maybe(f"if ({k.condition()}) ", 0.3)}{{
        {kind} at = {k.pick([k.index(), f"({k.index()} + 1) % {size}"])};
        for (int i = 0; i < {k.pick(["m", "m + 40", "m * 20"])}; i++) {{
        {optional(read(k, "at"))}
        {k.maybe(f"if ({leave}) break;")}
        at = {advance};
        }}
        {see("at", kind)}
        }}"""


@generator(share=8)
def taps(k: Kernel) -> str:
    """The tests of a run of accesses may be made first, unless they read what it writes; or once for many trips."""
    cells, width = k.out(k.total), k.pick(["n", "(n + 200)", "(m + 90)"])
    step = k.pick(["1", "1", "2", "32", "-1", "-3", "m"])

    def tap() -> str:
        at = f"(int){k.pick(['g', 'x'])} + {k.pick(['i', 'i', '-i', '0'])} + {k.number(-3, 3)}"
        near_wrap = f"(int)((u32)({at}) + {(1 << 31) - k.number(1, 150)}u)"
        return k.pick(
            [
                f"if ({at} >= 0 && {at} < {width}) {read(k, at)}",
                f"if ((u32)({at}) {k.pick(['<', '<='])} {width}) {read(k, at)}",
                f"if ({near_wrap} > {k.pick(['0', '-m', 'n'])}) {read(k, at)}",
                read(k, f"min(max({at}, 0), {width})"),
                read(k, f"(i16)({at} + {32767 - k.number(0, 150)})"),
                read(k, at),
                f"{{ {cells}[g] = g + i % 4 + (h % 64 == 0); {read(k, f'(int)({cells} + m - {k.m})[g]')} }}",
                f"if (i {k.pick(['==', '>', '<'])} {k.pick(['m', '20', 'n'])}) {k.pick(['break', 'continue'])};",
            ]
        )

    first, trips = k.pick(["0", "-m", "m"]), k.pick(["m", "m + 50"])
    return f"""for (int i = {first}, trips = 0; trips < {trips}; trips++, i += {step}) {{
        {k.several(2, 5, tap)}
        }}"""


@generator(Together.BLOCK)
def leading_lanes(k: Kernel) -> str:
    """Under a test of the thread's index, only the first few lanes are active, unless another test left some out."""
    kind, count, stride = k.pick(UNSIGNED), k.number(1, 9), k.pick([1, 1, 2, 3, 16, 64])
    test = k.pick([f"threadIdx.x < {count}", f"threadIdx.x <= {count - 1}", "threadIdx.x == 0"])
    return f"""{k.block_array("tree", 10 * stride, kind)}
        for (int i = t; i < {10 * stride}; i += {k.threads}) tree[i] = 3 * i;
        __syncthreads();
        if (t == threadIdx.x {k.maybe(f"&& {k.condition()}", 0.3)}) {{
        {k.maybe(read(k, "g"))}
        if ({test}) tree[threadIdx.x * {stride} + {stride - 1}] += tree[threadIdx.x * {stride}] + h;
        }}
        __syncthreads();
        {see(f"tree[t % 10 * {stride} + {stride - 1}]", kind)}
        __syncthreads();"""


@generator()
def chosen_addresses(k: Kernel) -> str:
    """An access at one of two dense addresses may become two, each by the lanes that chose it."""
    first, second = k.out(k.total), k.out(k.total)

    def access() -> str:
        choice = k.pick([k.condition(), f"(in[g + 3] & {1 << k.number(0, 5)})", "(h & 4)"])
        return k.pick(
            [
                see(f"in[{choice} ? g + {k.number(0, 3)} : {k.pick(['(int)g - 1', 'm', '2 * g', 'x'])}]"),
                see(f"({choice} ? {first} : {second})[g]"),
                f"({choice} ? {first} : {second})[g] = h;",
                f"if ({choice}) {first}[g] = {second}[g] = 1; else {{ {first}[g] = h / m; {second}[g] = in[g + 1]; }}",
            ]
        )

    return k.several(1, 4, access)
