"""Branches, loops and calls that lanes take differently."""

from kernel import Kernel, Together, generator, optional, see


def tangle(k: Kernel, depth: int, in_loop: bool, labels: list[str]) -> str:
    """`common` is the same in all lanes until they part, and `fuel` ends every loop."""

    def inner(looping: bool = in_loop) -> str:
        return "{\n" + k.several(1, 2, lambda: tangle(k, depth - 1, looping, labels)) + "\n}"

    def condition() -> str:
        return k.pick([k.condition(), k.condition(), k.condition(Together.BLOCK), "(common & 2)", "(h & 64)"])

    jumps = [f"goto {label};" for label in labels] + ["break;", "continue;"] * in_loop
    simple = [see("common"), see("in[common % 64]"), f"common = common * 3 + {k.number(1, 9)};", "mine[g] = h;"]
    if depth == 0 or k.chance(0.2):
        return k.pick([*simple, f"if ({condition()} && --fuel > 0) {k.pick(jumps)}"] if jumps else simple)
    return k.pick(
        [
            lambda: f"if ({condition()}) {inner()}",
            lambda: f"if ({condition()}) {inner()} else {inner()}",
            lambda: f"while (--fuel > 0 && {condition()}) {inner(True)}",
            lambda: f"do {inner(True)} while (common++, --fuel > 0 && {condition()});",
            lambda: (
                f"switch ({k.below(5)}) {{\n"
                + "".join(
                    f"case {case}: {inner()} {k.pick(['break;', 'break;', ''])}\n" for case in k.rng.sample(range(5), 2)
                )
                + f"default: {k.pick(simple)}\n}}"
            ),
        ]
    )()


@generator(share=6)
def tangles(k: Kernel) -> str:
    """Masks follow any control flow, irreducible too, and a value is uniform only while its lanes stay together."""
    labels = [k.name("again") for _ in range(k.pick([0, 0, 1, 2]))]
    statements = [optional(tangle(k, k.pick([1, 2, 2]), False, labels)) for _ in range(2)]
    for label in labels:
        target = f"{label}: common++;"
        statements.insert(
            k.number(0, len(statements)), k.pick([target, f"while (--fuel > 0 && h % 3) {{ h /= 2; {target} }}"])
        )
    body = "\n".join(statements)
    return f"u32 common = m, *mine = {k.out(k.total)};\nint fuel = {k.number(4, 12)};\n{body}\n{see('common')}"


@generator()
def calls(k: Kernel) -> str:
    """Inlining keeps each call's own variables, through pointers to functions, virtual calls and recursion."""
    first, second, base = k.name("first"), k.name("second"), k.name("Base")
    recursion = f"if (v % 4) v += {first}(v % 4 - 1, own + 1);" if k.chance(0.3) else ""
    k.declarations.append(f"""__device__ {k.pick(["__noinline__", ""])} u32 {first}(u32 v, u32* cell) {{
        u32 own[3] = {{v, *cell, 5}};
        {optional(recursion)}
        if (v & {1 << k.number(0, 5)}) return own[v % 3];
        *cell += v;
        return own[1] * 7;
        }}
        __device__ {k.pick(["__noinline__", ""])} u32 {second}(u32 v, u32* cell) {{
        for (u32 i = 0; i < v % 4; i++) if ((*cell += i) % 3 == 0) return i;
        return {k.pick(["v", f"{first}(v / 2, cell)"])};
        }}
        struct {base} {{ __device__ virtual u32 get(u32* cell) {{ return ++*cell; }} }};
        struct {base}_derived : {base} {{ u32 v = 3; __device__ u32 get(u32* cell) {{ return *cell ^= v++; }} }};""")
    virtual = f"{{ {base} a; {base}_derived d; {see(f'({k.condition()} ? &a : &d)->get(cell)')} }}"

    def call() -> str:
        callee = k.pick([first, second, f"({k.condition()} ? {first} : {second})"])
        text = k.pick([virtual, *[f"{{ u32 got = {callee}({k.value()}, cell); {see('got')} }}"] * 4])
        return k.maybe(f"if ({k.condition()}) ") + text

    cell = k.pick(["&local", f"{k.out(k.total)} + g", f"{k.condition()} ? &local : {k.out(k.total)} + g"])
    return f"u32 local = h, *cell = {cell};\n{k.several(1, 3, call)}\n{see('*cell + local')}"


@generator()
def recursion(k: Kernel) -> str:
    """A gang recurses as a whole. An argument is a scalar only if it is the same in all lanes of every call."""
    down, across, pair = k.name("down"), k.name("across"), k.name("Pair")
    parameters = "u32 v, int depth, u64 wide, u32* cell, u32* total"
    changes = ["v", "v * 5 + i", "v ^ depth", "depth + i", "v / 2 + got.low"]

    def call(callee: str) -> str:
        depth = k.pick(["depth - 1", "depth - 1", "depth - 1 - (int)(v & 1)"])
        wide, cell = k.pick(["wide", "wide + depth", "wide * 3 + v"]), k.pick(["cell", "cell", "own + i % 2"])
        return f"{callee}({k.pick(changes)}, {depth}, {wide}, {cell}, total)"

    def function(name: str, callee: str) -> str:
        effects = [
            "*cell = *cell * 3 + v;",
            "atomicAdd(total, v % 9);",
            "got.low += threadIdx.x + blockIdx.x;",
            "if (v % 7 == 0) return {v, *cell + wide};",
            "got.high += own[v % 2];",
        ]
        return f"""__device__ {k.pick(["__noinline__", ""])} {pair} {name}({parameters}) {{
            {pair} got = {{v + 1, wide}};
            if (depth <= 0) return got;
            u32 own[2] = {{v, 9}};
            {k.several(0, 2, lambda: k.pick(effects))}
            for (u32 i = 0; i < {k.pick(["2", "v % 3", "1 + v % 2", "depth % 3"])}; i++) {{
            {pair} next = {call(callee)};
            got = {{got.low * 7 + next.low, got.high ^ next.high << 3}};
            {k.several(0, 1, lambda: k.pick(effects))}
            }}
            return got;
            }}"""

    k.declarations.append(f"""struct {pair} {{ u32 low; u64 high; }};
        __device__ {pair} {across}({parameters});
        {function(down, k.pick([down, across]))}
        {function(across, down)}""")
    together = k.pick([Together.THREAD, Together.BLOCK])
    cell, total = k.pick(["&local", f"{k.out(k.total)} + g"]), k.pick([f"{k.out(1)}", f"{k.out(k.total)} + g"])
    start = f"{down}({k.value(together)}, {k.below(5, k.pick([together, Together.BLOCK]))}, m, cell, {total})"
    guard = k.maybe(f"if ({k.condition()}) ")
    return f"""u32 local = h, *cell = {cell};
        {guard}{{ {pair} got = {start}; {see("got.low")} {see("got.high", "u64")} }}
        {see("*cell + local")}"""
