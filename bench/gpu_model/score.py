#!/usr/bin/env python3
"""Compares `heddle profile`'s estimates for the given programs with the times that measure.py wrote beside them.

The error is the geometric mean of the factor by which an estimate misses. Two kernels of one program are a pair if the
GPU's times differ by more than half.
"""
import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
from itertools import permutations
from pathlib import Path

CLEAR_GAP = 1.5


def estimates(heddle: str, gpu: str, source: Path) -> dict[str, tuple[float, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "report.json"
        command = [heddle, "profile", "--gpu", gpu, "--json", str(report), "--summary", "/dev/null", "-arch=sm_90a",
                   str(source)]
        printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        launches = json.loads(report.read_text())["launches"]
    labels = [line.removeprefix("case ") for line in printed.splitlines() if line.startswith("case ")]
    return {label: (launch["estimated_microseconds"], launch["estimate"]["bound"])
            for label, launch in zip(labels, launches, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--heddle", default="heddle")
    parser.add_argument("--max-error", type=float, default=math.inf, help="fail if the mean error is greater")
    args = parser.parse_args()
    errors: list[float] = []
    pairs: list[tuple[bool, bool]] = []
    for source in args.sources:
        measured = json.loads(source.with_suffix(".json").read_text())
        real = {label: row["nanoseconds"] / 1000 for label, row in measured["cases"].items()}
        ours = estimates(args.heddle, measured["gpu"], source)
        for label, time in real.items():
            estimate, bound = ours[label]
            errors.append(max(estimate / time, time / estimate))
            print(f"{label:<34}{estimate:>10.1f} estimated{time:>10.1f} measured{errors[-1]:>7.2f}x  {bound}")
        pairs += [(ours[slow][0] > ours[fast][0], slow.split("/")[0] == fast.split("/")[0])
                  for slow, fast in permutations(real, 2) if real[slow] > CLEAR_GAP * real[fast]]
    alike = [is_right for is_right, is_one_job in pairs if is_one_job]
    print(f"{len(errors)} kernels: mean error {statistics.geometric_mean(errors):.2f}x, worst {max(errors):.2f}x; "
          f"{sum(is_right for is_right, _ in pairs)} of {len(pairs)} pairs in order, "
          f"and {sum(alike)} of the {len(alike)} whose labels begin alike")
    sys.exit(statistics.geometric_mean(errors) > args.max_error)


if __name__ == "__main__":
    main()
