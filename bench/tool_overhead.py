#!/usr/bin/env python3
"""Times each workload plainly and under `heddle check` or `heddle profile`, and prints the ratios.

The time is the workload's own, from its first launch until the device is idle. The memory is the peak resident size of
the largest process.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOOL_FLAGS = {"check": "--check", "profile": "--profile-kernels"}
RACY = "breadth_first"  # Its threads store the same level with no atomic, which the checker reports.


@dataclass
class Cost:
    seconds: float
    kilobytes: int


def find_workloads(suite: Path | None) -> dict[str, list[str]]:
    """The compiler's arguments for each workload."""
    if suite:
        return {main.parent.name: [str(main), f"-I{suite}/common"] for main in sorted(suite.glob("*/main.cu"))}
    return {
        source.stem: ["-x", "cu", str(source), f"-I{HERE}", f'-DBENCH_KERNELS="workloads/{source.stem}.cuh"']
        for source in sorted(HERE.glob("workloads/*.cpp"))
    }


def run(command: list[str]) -> Cost:
    """A workload's last word is its time."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        environment = os.environ | {"HEDDLE_DEVICE": "cpu"}
        with subprocess.Popen(command, stdout=output, stderr=errors, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read()}")
        return Cost(float(output.read().split()[-1]), usage.ru_maxrss)


def measure(sources: list[str], folder: Path, options: argparse.Namespace) -> tuple[Cost, Cost]:
    """The best of each version, with the two taking turns so that they meet the same machine."""
    plain, watched = str(folder / "plain"), str(folder / options.tool)
    for output, flags in ((plain, []), (watched, [TOOL_FLAGS[options.tool]])):
        if subprocess.call([options.bin / "heddle-nvcc", "-O3", "-arch=sm_80", *flags, *sources, "-o", output]) != 0:
            sys.exit(f"cannot build {' '.join(sources)}")
    arguments = [options.scale] if options.scale else []
    commands = [plain, *arguments], [str(options.bin / "heddle"), options.tool, watched, "--", *arguments]
    rounds = [[run(command) for command in commands] for _ in range(options.rounds)]
    best = [Cost(min(c.seconds for c in costs), min(c.kilobytes for c in costs)) for costs in zip(*rounds, strict=True)]
    return best[0], best[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", choices=TOOL_FLAGS, required=True)
    parser.add_argument("--bin", type=Path, default=HERE.parent / "build/bin", help="the folder with heddle")
    parser.add_argument("--suite", type=Path, help="use the NAME/main.cu of this folder instead of bench/workloads")
    parser.add_argument("--scale", help="the argument for the workloads of a suite")
    parser.add_argument("--only", nargs="+", metavar="WORKLOAD")
    parser.add_argument("--rounds", type=int, choices=range(2, 100), default=2, metavar="N", help="the first compiles")
    options = parser.parse_args()
    workloads = find_workloads(options.suite)
    if options.tool == "check" and not options.suite:
        del workloads[RACY]
    if unknown := set(options.only or []) - set(workloads):
        parser.error(f"no workload {', '.join(sorted(unknown))}; there are {', '.join(workloads)}")
    if not workloads:
        parser.error(f"{options.suite} holds no NAME/main.cu")

    print(f"{'workload':<20}{'plain s':>10}{options.tool + ' s':>12}{'time':>8}{'memory':>8}")
    ratios = []
    for name in options.only or workloads:
        with tempfile.TemporaryDirectory() as folder:
            plain, watched = measure(workloads[name], Path(folder), options)
        time, memory = watched.seconds / plain.seconds, watched.kilobytes / plain.kilobytes
        ratios.append((time, memory))
        print(f"{name:<20}{plain.seconds:>10.3g}{watched.seconds:>12.3g}{time:>7.1f}x{memory:>7.1f}x", flush=True)
    time, memory = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':<42}{time:>7.1f}x{memory:>7.1f}x")


if __name__ == "__main__":
    main()
