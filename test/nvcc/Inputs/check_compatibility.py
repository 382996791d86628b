"""Checks the tables of docs/compatibility.md, in the current folder, and prints each claim that does not hold."""

import re
import subprocess
import sys
from pathlib import Path

PROGRAM = """#include <cooperative_groups.h>
#include <curand_kernel.h>
%s
__global__ void kernel(int* out) { %s }
int main() { kernel<<<1, 32>>>(nullptr); return cudaGetLastError() || cudaDeviceSynchronize(); }
"""


def rows(page, heading):
    section = page.read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    found = [[cell.strip() for cell in line.split("|")[1:-1]] for line in section.splitlines() if line.startswith("|")]
    assert len(found) > 2, f"no table under {heading}"
    return found[2:]


def outcome(example):
    Path("example.cu").write_text(PROGRAM % ((example, "") if example.startswith("#") else ("", example)))
    stages = [("Build", "heddle-nvcc -arch=sm_80 example.cu"), ("Launch on a CPU", "HEDDLE_DEVICE=cpu ./a.out")]
    for stage, command in stages:
        done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            return stage, done.stderr
    return "never", ""


def false_claims(page):
    for area, includes, link in rows(page, "What works"):
        test = page.parent / re.search(r"\((.*?)\)", link)[1]
        for name in re.findall(r"`(.*?)`", includes):
            if name not in test.read_text():
                yield f"{area}: {test.name} does not have {name}"
    for what, example, when, message in rows(page, "What is refused"):
        stage, errors = outcome(example.strip("`"))
        said = [line for line in errors.splitlines() if "error: " in line or line.startswith("heddle: ")]
        if stage != when or message.strip("`") not in "".join(said):
            yield f"{what}: refused at {stage}, with: {errors}"


sys.exit("\n".join(false_claims(Path(sys.argv[1]))) or 0)
