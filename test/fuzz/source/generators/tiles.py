"""Accesses whose lanes have no one stride, and yet need no gather: tiles, butterflies, records and rows."""

from kernel import BYTES, UNSIGNED, Kernel, Together, generator, optional, see, whole_warps

RECORDS = {"uint4": "xyzw", "uint2": "xy", "uint3": "xyz", "short4": "xyzw", "uchar4": "xyzw", "short2": "xy"}


def spread(k: Kernel, fields: int) -> tuple[str, int, int]:
    """A place for each thread, the distance between its fields, and room for all. No two share an element."""
    run, pad, size = k.pick([1, 2, 4, 8, 16]), k.pick([0, 0, 1, 4, 8]), -(-k.threads // 64) * 64
    pitch = run * fields + pad
    return k.pick(
        [
            (f"({fields} * t - {fields - 1} * (t & {run - 1}))", run, fields * size),
            (f"(t / {run} * {pitch} + t % {run})", run, size // run * pitch),
            (f"(t / {run} * {pitch} + t % {run} * {fields})", 1, size // run * pitch),
            (f"(t / {run} * ({pitch - k.m} + m) + t % {run})", run, size // run * pitch),
            (f"((t ^ (t / {4 * run} & 3) * {run}) * {fields})", 1, fields * size),
            (f"((t % {run} * {size // run} + t / {run}) * {fields})", 1, fields * size),
            (f"(({size - 1} - t) / {run} * {pitch} + t % {run})", run, size // run * pitch),
        ]
    )


def perhaps_masked(k: Kernel, statements: list[str]) -> str:
    return k.maybe(f"if ({k.condition()}) ", 0.4) + "{\n" + "\n".join(map(optional, statements)) + "\n}"


@generator(Together.BLOCK, share=8)
def pieces(k: Kernel) -> str:
    """Lanes lie at the same distances in every gang, whichever are active, and a piece harms nothing between them."""
    kind, fields, shift = k.pick(UNSIGNED), k.pick([1, 2, 2, 4]), k.pick(["0", "3", "m"])
    layouts = [spread(k, fields) for _ in range(3)]
    room = max(size for _, _, size in layouts) + 8

    def step(layout: tuple[str, int, int], action: str) -> str:
        place, apart, _ = layout
        order = k.shuffled(range(fields)) if k.chance(0.3) else range(fields)
        lines = [action.replace("#", f"cells[{shift} + {place} + {field * apart}]") for field in order]
        return perhaps_masked(k, lines) + "\n__syncthreads();"

    return f"""{k.block_array("cells", room, kind)}
        for (int i = t; i < {room}; i += {k.threads}) cells[i] = h + i;
        __syncthreads();
        {optional(step(layouts[0], k.pick(["# = h = h * 5 + 1;", "# += h;"])))}
        {optional(step(layouts[1], see("#", kind)))}
        {optional(step(layouts[2], "# = h = h * 3 + 7;"))}
        for (int i = t; i < {room}; i += {k.threads}) {see("cells[i]", kind)}
        __syncthreads();"""


@generator(Together.WARP, suits=whole_warps)
def shuffled_rows(k: Kernel) -> str:
    """Lanes that take an index from the same lane have the same index, and a narrow sum in it does not wrap."""
    kind, run = k.pick(UNSIGNED), k.pick([2, 4, 8])
    row = k.pick(["t * 20", "h % 3000", "(t ^ m) * 8", "t % 16 * 40 + b", "(u8)(t * 8 + 200)"])
    source = k.pick([f"lane / {run}", f"lane / {run} + 8", f"lane % {run}", f"(lane / {run} + t / 32) % 32"])
    cast = k.pick(["", "", "(u8)", "(i8)", "(u32)"])
    loads = [
        see(f"((const {kind}*)in)[{cast}(row + lane % {run} * {k.pick([1, 1, 2])} + {i})]", kind) for i in range(2)
    ]
    return f"int row = __shfl_sync(~0u, (int)({row}), {source});\n{perhaps_masked(k, loads)}"


@generator(share=6)
def scattered_records(k: Kernel) -> str:
    """A lane's fields may be moved at once wherever its record lies, and an inactive lane's record is not touched."""
    record = k.pick(list(RECORDS))
    fields, (place, count) = RECORDS[record], k.permutation("g", k.total)
    element = {"uint": "u32", "short": "i16", "uchar": "u8"}[record[:-1]]
    index = k.pick(
        [k.below(3000), f"{k.index()} * m", f"{k.index()} * 7", k.permutation(k.index(), 4096)[0] + " % 4096"]
    )
    kind, start = k.pick(UNSIGNED), k.pick([k.below(3000), f"{k.index()} * m", f"{k.index()} * 9"])
    steps = [
        [f"{{ {record} v = ((const {record}*)in)[{index}]; {''.join(see(f'v.{f}') for f in fields)} }}"],
        [f"own[{place}] = {{{', '.join(f'({element})(h >> {i})' for i in range(len(fields)))}}};"],
        [f"own[{place}] = ((const {record}*)in)[{index}];"],
        [see(f"row[{i}]", kind) for i in k.shuffled(range(k.number(2, 6)))],
    ]
    return f"""{record}* own = ({record}*){k.out(count * len(fields), element)};
        const {kind}* row = (const {kind}*)in + {start};
        {k.several(1, 3, lambda: perhaps_masked(k, k.pick(steps)))}"""


@generator()
def row_walks(k: Kernel) -> str:
    """Four trips' loads may be made at once, without reading past the last trip's."""
    kind, trips = k.pick(UNSIGNED), k.pick(["m", "m + 4", "3 * m", "m - 1", f"n % {k.number(2, 20)}", "h % 9", "37"])
    start = k.pick([f"{k.index()} * m", f"{k.index()} * 11", k.below(3000), f"(u64){k.index()} * (m + 8)"])
    # The last is an index that wraps partway along the row.
    indices = ["i", "g + i", "g * m + i", "(u32)g * m + (u32)i", f"(u8)({k.index()} * 37 + i)"]
    other = k.maybe(f" + in[{k.pick(indices)}]", 0.7)
    return f"""const {kind}* row = (const {kind}*)in + {start};
        for ({k.pick(["int", "u32", "u64"])} i = {k.number(0, 1)}, trips = {trips}; i < trips; i++)
        {see(f"row[i]{other}", kind)}"""


@generator(share=2)
def marches(k: Kernel) -> str:
    """Gangs may take the planes of an array in turn, and an index that goes round a ring is less than a turn ahead."""
    kind, planes = k.pick([name for name in UNSIGNED if BYTES[name] >= 4]), k.m + 1
    ring = f"((int)g + {k.pick(['n', 'n - 1', '1', 'z', 'z * n', '-m'])}) % {k.pick(['n', '(m + 40)', '-n'])}"
    return f"""{kind}* cells = {k.out(planes * k.total, kind)};
        {k.maybe("if (g < n) ")}for (int z = 0; z <= m; z++) {{
        {optional(see(f"in[z * n + {ring}]"))}
        cells[z * (m + {k.total - k.m}) + g] = h;
        }}"""


@generator(Together.BLOCK)
def walks_again(k: Kernel) -> str:
    """A thread keeps a copy of a row that it walks again, until its own store or a barrier may have changed the row."""
    kind, room = k.pick(["u32", "u32", "u64"]), 1031 if k.total <= 200 and k.chance(0.2) else k.pick([7, 12, 33])
    length = k.pick([f"{room}", f"{room} - m", f"{room} - round", f"{room} - 3 + round"])
    neighbour = f"rows[(b * {k.threads} + (t + 1) % {k.threads}) * {room} + round]"
    between = [
        f"{k.out(k.total)}[g] = h;",
        f"if ({k.condition()}) rows[own * {room} + {k.below(room)}] = h;",
        f"((u8*)(rows + own * {room}))[{k.pick(['0', f'{room} * sizeof *rows - 1'])}] = h;",
        f"atomicAdd(rows + own * {room} + 1, ({kind})h);",
        f"__syncthreads();\n{neighbour} = h;\n__syncthreads();",
    ]
    walk = f"for (int i = 0, end = {length}; i < end; i++) sum = sum * 3 + row[i];"
    return f"""{kind} *rows = {k.out(k.total * room, kind)}, sum = 0;
        const int own = b * {k.threads} + t;
        const {kind}* row = rows + (u64)own * {room};
        __syncthreads();
        {k.pick(["", "#pragma unroll 1"])}
        for (int round = 0; round < {k.pick(["3", "m % 4"])}; round++) {{
        {k.maybe(f"if ({k.condition()})", 0.3)} {{
        #pragma unroll 1
        {walk}
        }}
        {k.several(0, 2, lambda: k.pick(between))}
        }}
        {see("sum", kind)}
        __syncthreads();"""


@generator(suits=lambda block: block[1] > 1)
def columns_first(k: Kernel) -> str:
    """Where memory runs along y or z, the block and perhaps the grid are turned, which no thread may notice."""
    height = k.block[1] * k.grid[1] * k.block[2]
    down = k.pick([f"(y * {k.block[2]} + threadIdx.z)", f"(threadIdx.z * {k.block[1] * k.grid[1]} + y)"])
    terms = [f"in[x * {k.pick(['67', 'm * 9', 'n'])} % 9000 + {down} + i * 64]", f"in[x * 67 + {down} + i]"]
    return f"""u32* cell = {k.out(k.total)} + x * {height} + {down};
        for (int i = 0; i < m; i++) for (int j = 0; j <= n % 3; j++) {k.maybe(f"if ({k.condition()}) ", 0.2)}{{
        {see(k.pick(terms))}
        *cell += h + j;
        }}
        {k.maybe(see("blockIdx.x * 3 + blockIdx.y * 5 + gridDim.x * 7 + gridDim.y"))}"""
