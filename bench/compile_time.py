#!/usr/bin/env python3
"""Shows how the time to compile a kernel for the CPU grows with its size, for several kinds of kernel."""

import argparse
import subprocess
import time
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


def kernel(step: str, lines: int) -> str:
    return HEAD + "".join(step.format(n=n, offset=1024 * n) for n in range(lines // step.count("\n"))) + TAIL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[500, 5000, 50000])
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS))
    options = parser.parse_args()
    compiler = Path(__file__).resolve().parent.parent / "build/libexec/heddle/heddle-opt"
    print(f"{'seconds for PTX lines':<22}", *(f"{lines:>8}" for lines in options.lines))
    for name in options.only:
        seconds = []
        for lines in options.lines:
            start = time.monotonic()
            command = [str(compiler), "--block=256", "--emit-asm", "-"]
            subprocess.run(command, input=kernel(STEPS[name], lines), text=True, stdout=subprocess.DEVNULL, check=True)
            seconds.append(time.monotonic() - start)
        print(f"{name:<22}", *(f"{each:>8.2f}" for each in seconds), flush=True)


if __name__ == "__main__":
    main()
