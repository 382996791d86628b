#!/usr/bin/env python3
"""Times each launch of the given programs on this machine's H100 or H200, and writes NAME.json beside NAME.cu.

Needs NVIDIA's nvcc and Nsight Compute. Each launch runs once, with caches flushed and clocks not locked.
"""
import argparse
import csv
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FLAGS = ["-O3", "-std=c++17", "-gencode=arch=compute_90a,code=sm_90a"]
COUNTS = {
    "instructions": "smsp__inst_executed.sum",
    "l1_wavefronts": "l1tex__data_pipe_lsu_wavefronts.sum",
    "l2_read_sectors": "lts__t_sectors_srcunit_tex_op_read.sum",
    "l2_write_sectors": "lts__t_sectors_srcunit_tex_op_write.sum",
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
    "registers": "launch__registers_per_thread",
}


def profile(program: Path, metrics: dict[str, str]) -> dict[str, dict[str, int]]:
    log = program.with_suffix(".csv")
    command = ["ncu", "--cache-control=all", "--clock-control=none", "--csv", "--page=raw", "--print-units=base",
               f"--log-file={log}", "--metrics=" + ",".join(metrics.values()), str(program)]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    labels = [line.removeprefix("case ") for line in printed.splitlines() if line.startswith("case ")]
    _units, *rows = csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"'))
    return {label: {name: round(float(row[metric].replace(",", ""))) for name, metric in metrics.items()}
            for label, row in zip(labels, rows, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--gpu", required=True, help="this GPU, as `heddle profile --gpu` names it")
    parser.add_argument("--counts", action="store_true", help="also count instructions and traffic, in a second run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        def build(source: Path) -> Path:
            program = Path(scratch) / source.stem
            subprocess.run(["nvcc", *FLAGS, source, "-o", program], check=True)
            return program

        for source, program in zip(args.sources, pool.map(build, args.sources)):
            times = profile(program, {"nanoseconds": "gpu__time_duration.sum"})
            counts = profile(program, COUNTS) if args.counts else {}
            rows = [f"{json.dumps(label)}: {json.dumps(row | counts.get(label, {}))}" for label, row in times.items()]
            cases = ",\n".join(rows)
            source.with_suffix(".json").write_text(f'{{"gpu": {json.dumps(args.gpu)}, "cases": {{\n{cases}\n}}}}\n')


if __name__ == "__main__":
    main()
