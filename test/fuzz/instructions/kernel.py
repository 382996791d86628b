"""A case is a few lines of PTX around one instruction. Many cases make one kernel."""

from dataclasses import dataclass, field

from operands import BLOCK, FLOAT_LAYOUTS, KINDS, THREADS, column_offset
from table import Form, bits_of

SLOT_BYTES = THREADS * 8
CELL_BYTES = 32  # Of each thread's own global, shared and local memory.

PROLOGUE = f"""
.const .align 16 .b32 table[8] = {{0x80f1e2d3, 2, -3, 0x7ff00001, 5, 0xfedcba98, 7, 8}};
.func (.param .b32 r) twice(.param .b32 x)
{{ .reg .b32 v; ld.param.b32 v, [x]; add.u32 v, v, v; st.param.b32 [r], v; ret; }}
.func (.param .b32 r) invert(.param .b32 x)
{{ .reg .b32 v; ld.param.b32 v, [x]; not.b32 v, v; st.param.b32 [r], v; ret.uni; }}
.entry cases(.param .align 16 .b8 pointers[32]) SHAPE {{
.shared .align 1024 .b8 block_cells[{BLOCK * CELL_BYTES}];
.local .align 16 .b8 own_cell[{CELL_BYTES}];
.reg .b32 thread, index, lane;
.reg .b64 columns, inputs, outputs, global_cell, shared_cell, local_cell, const_cell;
mov.u32 thread, %tid.x; mov.u32 lane, %laneid; mov.u32 index, %ctaid.x; mad.lo.u32 index, index, {BLOCK}, thread;
ld.param.b64 columns, [pointers]; mad.wide.u32 inputs, index, 8, columns;
ld.param.b64 outputs, [pointers+8]; mad.wide.u32 outputs, index, 8, outputs;
ld.param.b64 global_cell, [pointers+16]; mad.wide.u32 global_cell, index, {CELL_BYTES}, global_cell;
mov.u64 shared_cell, block_cells; mad.wide.u32 shared_cell, thread, {CELL_BYTES}, shared_cell;
mov.u64 local_cell, own_cell; mov.u64 const_cell, table;
"""


@dataclass
class Case:
    form: Form
    variant: str = ""
    lines: list[str] = field(default_factory=list)
    slots: int = 0
    registers: int = 0
    in_cluster: bool = False  # Of two blocks.

    @property
    def name(self) -> str:
        return f"{self.form.opcode} {self.variant}".strip()

    @property
    def header(self) -> str:
        predates_sync = self.form.row.mnemonic in ("shfl", "vote") and not self.form.has("sync")
        return ".version 6.0 .target sm_60" if predates_sync else ".version 8.7 .target sm_90a"

    def add(self, *lines: str) -> None:
        self.lines += [line + ";" for line in lines]

    def run(self, *operands: str) -> None:
        self.add(f"{self.form.opcode} {', '.join(operands)}")

    def register(self, kind: str) -> str:
        self.registers += 1
        self.add(f".reg .{'pred' if kind == 'pred' else f'b{max(bits_of(kind), 16)}'} v{self.registers}")
        return f"v{self.registers}"

    def compute(self, kind: str, opcode: str, *operands: object) -> str:
        result = self.register(kind)
        self.add(f"{opcode} {', '.join([result, *map(str, operands)])}")
        return result

    def input(self, kind: str, position: int, column: str = "") -> str:
        if kind == "pred":
            return self.compute(kind, "setp.lt.s32", self.input("b32", position, "noise"), 0)
        if kind == "b128":
            return self.compute(kind, "mov.b128", vector([self.input("b64", i, "noise") for i in (0, 1)]))
        offset = column_offset(column or (kind if kind in KINDS else f"b{bits_of(kind)}"), position % 4)
        return self.compute(kind, f"ld.global.b{bits_of(kind)}", f"[inputs+{offset}]")

    def output(self, register: str, kind: str) -> None:
        """Where bits are compared, a NaN of a floating-point `kind` is stored as one NaN, whatever its payload."""
        if kind == "pred":
            register, kind = self.compute("b32", "selp.b32", 1, 0, register), "b32"
        width = max(bits_of(kind), 16)
        if kind == "b128" or kind.endswith("16x2"):
            half = "b64" if kind == "b128" else kind[:-2]
            halves = [self.register(half), self.register(half)]
            self.add(f"mov.b{width} {vector(halves)}, {register}")
            for part in halves:
                self.output(part, half)
            return
        if kind in FLOAT_LAYOUTS and not self.form.has("approx"):
            exponent_bits, fraction_bits = FLOAT_LAYOUTS[kind]
            nan = 2 ** (width - 1) - 1
            size = self.compute(kind, f"and.b{width}", register, nan)
            is_nan = self.compute("pred", f"setp.gt.u{width}", size, (2**exponent_bits - 1) << fraction_bits)
            register = self.compute(kind, f"selp.b{width}", nan, register, is_nan)
        self.add(f"st.global.b{width} [outputs+{self.slots * SLOT_BYTES}], {register}")
        self.slots += 1


def vector(registers: list[str]) -> str:
    return "{" + ", ".join(registers) + "}"


def module_of(cases: list[Case]) -> str:
    """Each case is one line, from line `FIRST_CASE_LINE`."""
    lines = [f"{{ {' '.join(c.lines)} add.u64 outputs, outputs, {c.slots * SLOT_BYTES}; }}\n" for c in cases]
    prologue = PROLOGUE.replace("SHAPE", ".reqnctapercluster 2" * cases[0].in_cluster)
    return f"{cases[0].header} .address_size 64{prologue}{''.join(lines)}}}\n"


FIRST_CASE_LINE = PROLOGUE.count("\n") + 1
