#!/usr/bin/env python3
"""Shows how the time to compile a kernel for the CPU grows with its size, for several kinds of kernel."""

import argparse
import resource
import subprocess
from pathlib import Path

HEAD = """.version 8.0
.target sm_80
.address_size 64
.entry large(.param .u64 data) {
.shared .align 4 .b32 tile[256];
.reg .pred %p; .reg .b32 %t, %i, %s; .reg .f32 %x, %y; .reg .b64 %base, %a;
ld.param.u64 %base, [data];
mov.u32 %t, %tid.x;
mov.u32 %s, tile;
mad.lo.u32 %s, %t, 4, %s;
mad.wide.s32 %a, %t, 4, %base;
ld.global.f32 %x, [%a];
"""
TAIL = "st.global.f32 [%a], %x;\nret;\n}\n"
ARITHMETIC = "fma.rn.f32 %y, %x, %x, {n}.5;\nmul.rn.f32 %y, %y, 0.25;\nsub.rn.f32 %x, %y, %x;\n" * 3
STEPS = {
    "arithmetic": ARITHMETIC,
    "accesses": ARITHMETIC
    + "ld.global.f32 %y, [%a+{offset}];\nadd.rn.f32 %x, %x, %y;\nst.global.f32 [%a+{offset}], %x;\n",
    "branches": "setp.gt.f32 %p, %x, {n}.0;\n@%p bra SKIP{n};\n" + ARITHMETIC + "st.global.f32 [%a], %x;\nSKIP{n}:\n",
    "loops": "cvt.rzi.u32.f32 %i, %x;\nLOOP{n}:\n"
    + ARITHMETIC
    + "shr.u32 %i, %i, 1;\nsetp.ne.u32 %p, %i, 0;\n@%p bra LOOP{n};\n",
    "barriers": ARITHMETIC * 2
    + "st.shared.f32 [%s], %x;\nbar.sync 0;\nld.shared.f32 %y, [tile];\nadd.rn.f32 %x, %x, %y;\n",
}
TIERS = ["quick", "tuned"]


def kernel(step: str, lines: int) -> str:
    return HEAD + "".join(step.format(n=n, offset=1024 * n) for n in range(lines // step.count("\n"))) + TAIL


def cpu_seconds(command: list[str], text: str) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run(command, input=text, text=True, stdout=subprocess.DEVNULL, check=True)
    return spent() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[500, 5000, 50000])
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--tiers", nargs="+", choices=TIERS, default=TIERS)
    parser.add_argument("--isa", default="avx2")
    options = parser.parse_args()
    compiler = Path(__file__).resolve().parent.parent / "build/libexec/heddle/heddle-opt"
    print(f"{'CPU seconds for PTX lines':<26}", *(f"{lines:>8}" for lines in options.lines))
    for tier in options.tiers:
        command = [str(compiler), "--block=256", f"--isa={options.isa}", f"--tier={tier}", "--emit-nothing", "-"]
        for name in options.only:
            seconds = [cpu_seconds(command, kernel(STEPS[name], lines)) for lines in options.lines]
            print(f"{f'{name}, {tier}':<26}", *(f"{each:>8.2f}" for each in seconds), flush=True)


if __name__ == "__main__":
    main()
