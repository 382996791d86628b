"""Structures, unions and vector types that are passed, copied and cast."""

from kernel import BYTES, Kernel, Together, generator, see

VECTORS = {"uchar": "u8", "short": "i16", "uint": "u32", "float": "float"}


def declare_overlay(k: Kernel) -> str:
    """A type whose `bytes` cover another member's padding."""
    padded, overlay = k.name("Padded"), k.name("Overlay")
    members = [f"{k.pick(list(BYTES))} m{i}{k.pick(['', '', '', '[3]'])};" for i in range(k.number(2, 3))]
    views = k.shuffled(
        [f"{padded} fields;", f"u8 bytes[sizeof({padded})];", *k.pick([[], ["u16 half;"], ["float f;"]])]
    )
    union = f"union {{ {' '.join(views)} }}"
    k.declarations += [
        f"struct {k.pick(['', '', '__align__(16) '])}{padded} {{ {' '.join(members)} }};",
        f"union {overlay} {union[6:]};"
        if k.chance()
        else f"struct {overlay} {{ {k.pick(['', 'u8 first;'])} {union}; }};",
    ]
    return overlay


@generator()
def unions(k: Kernel) -> str:
    """A copy may leave out padding only where no member has data: as an argument, a result or a kernel's parameter."""
    is_parameter = k.record is None and k.chance()
    overlay, change = declare_overlay(k), k.name("change")
    k.record = overlay if is_parameter else k.record
    size = "sizeof a.bytes"
    k.declarations.append(f"""__device__ {k.pick(["__noinline__", "__noinline__", "inline"])} {overlay} {change}(
        {k.pick(["u8", "u32", "u64"])} by, {overlay} a, int at) {{
        {k.maybe("a.bytes[at] += by;", 0.8)}
        return a;
        }}""")
    start = "record" if is_parameter else f"((const {overlay}*)in)[{k.index()}]"
    steps = [
        lambda: f"a = {change}(h, a, {k.below(size)});",
        lambda: f"a.bytes[{k.below(size)}] = h;",
        lambda: f"{{ {overlay} other = a; a.bytes[1] = 0; if ({k.condition()}) a = other; }}",
        lambda: f"{{ {overlay} pair[2] = {{a, a}}; pair[1].bytes[0]++; a = pair[{k.below(2)}]; }}",
    ]
    declaration = f"{overlay}& a = record;" if is_parameter and k.chance() else f"{overlay} a = {start};"
    every_byte = f"for (u32 i = 0; i < {size}; i++) {see('a.bytes[i]')}"
    return f"""{declaration}
        {k.several(0, 2, lambda: k.pick(steps)())}
        {k.pick([every_byte, see(f"a.bytes[{k.below(size)}]"), see(f"a.bytes[g % {size}]")])}"""


@generator()
def vector_copies(k: Kernel) -> str:
    """A small copy or fill becomes whole vector accesses only where it is aligned, and may overlap itself."""
    stem, count = k.pick(list(VECTORS)), k.number(2, 4)
    vector, element, run = f"{stem}{count}", VECTORS[stem], k.pick([1, 2, 3, 4])
    words, row = k.name("Words"), k.pick([4, 8, 12, 6])
    k.declarations.append(
        f"struct __align__({k.pick([8, 16, 16] if row % 4 == 0 else [8])}) {words} {{ u32 w[{row}]; }};"
    )

    def field() -> str:
        return k.pick("xyzw"[:count])

    def slot() -> str:
        return k.pick([str(k.number(0, run - 1)), k.below(run)])

    steps = [
        lambda: f"{{ {vector} v = own[{slot()}]; v.{field()} = (u8)h; own[{slot()}] = v; }}",
        lambda: f"{{ {vector} v = {{}}; if ({k.condition()}) v.{field()} = (u8)h; own[{slot()}] = v; }}",
        lambda: f"own[{slot()}] = own[{slot()}];",
        lambda: see(f"own[{slot()}].{field()}", element),
        lambda: f"rows[{k.below(2)}] = {k.pick([f'rows[{k.below(2)}]', f'((const {words}*)in)[{k.index()}]'])};",
        lambda: f"memset(rows + {k.below(2)}, {k.pick(['h', '0', '0xa5', 'm - 9'])}, sizeof *rows);",
        lambda: f"{{ {words} w = rows[0]; w.w[{k.below(row)}] ^= h; rows[1] = w; }}",
    ]
    return f"""{vector}* own = ({vector}*){k.out(k.total * run * count, element)} + g * {run};
        {words}* rows = ({words}*){k.out(k.total * 2 * row)} + g * 2;
        {k.several(1, 4, lambda: k.pick(steps)())}"""


@generator(Together.BLOCK)
def pointer_casts(k: Kernel) -> str:
    """A variable that is cast to a wider type is aligned for it, whatever is declared beside it."""
    element, wide = k.pick(["u8", "u16", "u32"]), k.pick(["uint2", "uint4", "uint4"])
    each = 4 * int(wide[-1]) // BYTES[element]
    count, table = k.threads * each, k.name("table")
    values = ", ".join(str(k.number(0, 255)) for _ in range(3 * each))
    space = k.pick(["__constant__", "__device__", "__device__ const"])
    k.declarations.append(f"{space} u8 {table}_before[3] = {{1, 2, 3}};")
    k.declarations.append(f"{space} __align__(16) {element} {table}[] = {{{values}}};")
    declaration, tile = k.pick(
        [
            (f"__shared__ __align__(16) {element} tile[{count}];", "tile"),
            (f"__shared__ __align__(16) struct {{ {element} pad[{each}], cells[{count}]; }} box;", "box.cells"),
        ]
    )

    def cast(array: str, index: str) -> str:
        return k.pick(
            [
                f"*({wide}*)&{array}[{index} * {each}]",
                f"(({wide}*){array})[{index}]",
                f"*({wide}*)({array} + {index} * {each})",
            ]
        )

    return f"""__shared__ u8 odd[{k.threads | 1}];
        {declaration}
        odd[t] = {table}_before[t % 3];
        {k.pick([f"{cast(tile, 't')} = {cast(table, k.below(3))};", f"{cast(tile, 't')} = ((const {wide}*)in)[g];"])}
        {k.maybe(f"{tile}[t * {each} + {k.below(each)}] = h;")}
        __syncthreads();
        {wide} v = {cast(tile, k.below(k.threads))};
        {see(f"v.x + 3 * v.{'xyzw'[int(wide[-1]) - 1]} + {tile}[{k.below(count)}] + odd[{k.threads - 1} - t]")}
        __syncthreads();"""


@generator(share=2)
def short_pairs(k: Kernel) -> str:
    """Two 16-bit fields may go round a loop as one word, and a short sum as a whole word."""
    joined = "((u32)low | (u32)high << 16)"
    changes = [
        f"{{ u32 word = {joined} * 77 + {k.value()}; low = word, high = word >> 16; }}",
        f"if ({k.condition()}) {{ u32 word = {joined} ^ in[g + i]; low = word, high = word >> 16; }}",
        f"if ({k.condition()}) low += ((const u8*)in)[g + i] + 40000;",
        f"if ({k.condition()}) {{ u16 old = low; low = high, high = old; }}",
        f"if ({k.condition()}) high = i;",
    ]
    return f"""u16 low = {k.value()}, high = {k.pick(["low", "7", "h"])};
        for (int i = 0; i < m; i++) {{
        {changes[0]}
        {k.several(0, 3, lambda: k.pick(changes))}
        }}
        {see(k.pick([joined, "low + 3 * high"]))}"""
