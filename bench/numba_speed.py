#!/usr/bin/env python3
"""Times one Numba kernel, with shared memory, barriers and atomics, under Heddle and under Numba's simulator.

usage: scripts/fetch-python && .deps/numba/bin/python bench/numba_speed.py
"""

import importlib
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

BINS = 256
BLOCKS = 8
VALUES = 1 << 18
HEDDLE = Path(__file__).resolve().parent.parent / "build/bin/heddle"

# Imported by name so that the type checker needs neither. The simulator replaces the global `cuda` inside a kernel.
cuda: Any = importlib.import_module("numba.cuda")
numpy: Any = importlib.import_module("numpy")


def histogram(values: Any, counts: Any) -> None:
    local = cuda.shared.array(BINS, numpy.int32)
    local[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(local, values[i], 1)
    cuda.syncthreads()
    cuda.atomic.add(counts, cuda.threadIdx.x, local[cuda.threadIdx.x])


def measure(launches: int) -> None:
    """Prints the seconds of the first launch, which compiles, and the median of the others."""
    kernel = cuda.jit(histogram)
    values = numpy.random.default_rng(1).integers(0, BINS, VALUES, dtype=numpy.uint8)
    on_device = cuda.to_device(values)
    seconds = []
    for _ in range(launches):
        counts = cuda.to_device(numpy.zeros(BINS, numpy.int32))
        start = time.perf_counter()
        kernel[BLOCKS, BINS](on_device, counts)
        cuda.synchronize()
        seconds.append(time.perf_counter() - start)
        if not numpy.array_equal(counts.copy_to_host(), numpy.bincount(values, minlength=BINS)):
            sys.exit("the histogram is wrong")
    print(seconds[0], statistics.median(seconds[1:]))


def run(prefix: list[str], launches: int, **settings: str) -> tuple[float, float]:
    environment = {**os.environ, "NUMBA_CUDA_LOW_OCCUPANCY_WARNINGS": "0", **settings}
    output = subprocess.check_output([*prefix, sys.executable, __file__, str(launches)], env=environment, text=True)
    first, median = output.split()
    return float(first), float(median)


def main() -> None:
    first, heddle = run([str(HEDDLE), "exec", "--"], 21, HEDDLE_DEVICE="cpu")
    _, simulator = run([], 2, NUMBA_ENABLE_CUDASIM="1")
    print(f"a histogram of {VALUES} bytes, in {BLOCKS} blocks of {BINS} threads")
    print(f"simulator  {simulator * 1e3:10.2f} ms")
    print(f"Heddle     {heddle * 1e3:10.2f} ms  ({first * 1e3:.0f} ms for the first launch, which compiles)")
    print(f"ratio      {simulator / heddle:10.0f}x")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(int(sys.argv[1]))
    else:
        main()
