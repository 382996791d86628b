"""Operations that are rewritten for vectors or fused, loops that are unrolled, and very long blocks."""

from kernel import BYTES, INTEGERS, Kernel, Together, generator, see


def operand(k: Kernel, kind: str) -> str:
    """Often at an end of its type, and often the same for all threads."""
    together = k.pick([Together.THREAD, Together.THREAD, Together.BLOCK])
    bits, noise = 8 * BYTES[kind], f"((const u64*)in)[{k.index(together)} + {k.number(0, 99)}]"
    edge = f"{k.pick([0, 1 << bits - 1, 1 << bits // 2])}ull + {k.value(together)} % 5 - 2"
    return f"({kind})({k.pick([noise, f'{noise} >> {k.number(1, 63)}', edge, k.index(together)])})"


@generator()
def divisions(k: Kernel) -> str:
    """Integers may be divided as doubles, and a lane that is switched off cannot trap."""

    def divide() -> str:
        kind = k.pick([*INTEGERS, "u32", "i32", "u32", "i32"])
        divisor = k.pick([operand(k, kind), operand(k, kind), str(k.pick([3, 7, 10, 64, 127, -5]))])
        dividend = k.pick([operand(k, kind), f"({kind})((u64)by * {k.value()} - {k.number(0, 1)})"])
        safe = "by != 0" if kind[0] == "u" else "by != 0 && by != -1"
        result = f"({kind})({dividend} {k.pick('/%')} by)"
        return f"{{ {kind} by = {divisor}; if ({safe}) {see(result, kind)} }}"

    return k.several(1, 3, divide)


@generator()
def floats(k: Kernel) -> str:
    """Fusing keeps each sign, and conversions round and saturate as a GPU's do. Products here are exact."""

    def compute() -> str:
        real, source = k.pick(["float", "double"]), k.pick(INTEGERS)
        a, b, c, d = (f"({real})({k.below(1000)} - 500)" for _ in range(4))
        fusible = k.pick([f"{a} * {b} - {c}", f"{c} - {a} * {b}", f"-({a} * {b}) + {c}", f"{a} * {b} - {c} * {d}"])
        name, target = k.pick([("int", "i32"), ("uint", "u32"), ("ll", "i64"), ("ull", "u64")])
        scaled = f"({real}){operand(k, source)} * {k.pick([1, -1, 0.25, 2, 65536])}"
        return k.pick(
            [
                see(f"(int)({fusible})"),
                see(f"({real}){operand(k, source)}", real),
                see(f"__{real}2{name}_rz({scaled})", target),
                see(f"({real}){operand(k, source)} / ({real})({k.value()} | 1)", real),
            ]
        )

    return k.several(1, 3, compute)


@generator(share=2)
def conversions(k: Kernel) -> str:
    """A float fits the integer that it is cast to. Under nvcc one that does not, constant or not, saturates."""

    def convert() -> str:
        real, target = k.pick(["float", "double"]), k.pick(INTEGERS)
        constant = f"({real}){k.pick([-1.5, 300.5, 70000.0, 3e9, -3e9, 1e20, -1e20])}"
        computed = f"({real}){operand(k, k.pick(INTEGERS))} * {k.pick([1, -1, 4])}"
        value = k.pick([constant, computed, f"{k.condition()} ? {constant} : ({real})m"])
        return f"{{ {real} v = {value}; {see(f'CONVERT({target}, v)', target)} }}"

    return k.several(1, 3, convert)


@generator()
def counted_loops(k: Kernel) -> str:
    """Unrolling keeps the count of trips, and a counter may be split into a thread's start and a common offset."""
    kind, trips = k.pick(["int", "int", "u32", "i64", "i16", "u8"]), k.pick([k.number(1, 9), "m", k.below(9)])
    start = k.pick([0, 1, "m", f"{k.index()} % 100"])
    step = k.pick([1, 1, 2, 3, "m", "(m & 1) + 1"])
    head = k.pick(
        [
            "i = first; i < first + trips * step; i += step",
            "i = first; i != first + trips * step; i += step",
            "i = first + trips * step; i > first; i -= step",
            "i = first; i + 1 <= first + trips; i++",
        ]
    )
    statements = [
        lambda: see(f"in[i + {k.number(0, 3)}]"),
        lambda: see("*walker"),
        lambda: f"walker += {k.pick(['step', 'n', '-3', 'i', 'h % 2'])};",
        lambda: f"if ({k.condition()}) walker++;",
        lambda: f"if ({k.pick(['in[i] % 4 == 0', 'h % 4 == 0', 'i == m'])}) {k.pick(['break', 'continue'])};",
        lambda: "before = last, last = i;",
    ]
    return f"""const int first = {start}, trips = {trips}, step = {step};
        const u32* walker = in + {k.index()};
        {kind} i, last = 0, before = 0;
        {k.pick(["", "", "#pragma unroll", "#pragma unroll 1", "#pragma unroll 3"])}
        for ({head}) {{
        {k.several(1, 4, lambda: k.pick(statements)())}
        }}
        {see("*walker + i + 3 * last + 7 * before")}"""


@generator(share=1)
def extreme_counters(k: Kernel) -> str:
    """A counter may be compared after its step and not before, unless it starts at the end of its range."""
    kind, top = k.pick([("u32", "~0u"), ("i32", "0x7fffffff"), ("u64", "~0ull")])
    return f"""for ({kind} count = {k.condition()} ? {top} : {k.below(6)};; count += {k.number(1, 2)}) {{
        {see("in[h % 64] + (u32)count")}
        if (count {k.pick([">=", ">"])} {k.number(3, 9)}) break;
        }}"""


@generator(share=1)
def long_blocks(k: Kernel) -> str:
    """A very long block may be cut anywhere. One in four is that long, since each takes long to compile."""
    return f"""u32 a = h, c = {k.value()}, d = {k.value(Together.BLOCK)};
        #pragma unroll
        for (u32 i = 0; i < {k.pick([8, 16, 24, 260])}; i++) {{
        a += (c ^ d) + i;
        c = (c << {(turn := k.number(1, 31))} | c >> {32 - turn}) ^ a;
        d = {k.pick(["d * 5 + i", "d + (a >> 3)", "__umulhi(d, c) + __clz(a)"])};
        }}
        {see("a + c + d")}"""
