#!/usr/bin/env python3
"""Times the warp-specialised product of docs/hopper.md against OpenBLAS's sgemm, or on a GPU against nvcc's build."""

import argparse
import ctypes
import os
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1] / "examples/hopper/4_specialised.cu"
ROW_MAJOR, AS_IS, TRANSPOSED = 101, 111, 112


def build(nvcc: str, program: Path) -> Path:
    subprocess.run([nvcc, "-O3", "-gencode=arch=compute_90a,code=sm_90a", SOURCE, "-lcuda", "-o", program], check=True)
    return program


def kernel_seconds(program: Path, size: int, runs: int, device: str) -> float:
    settings = {**os.environ, "HEDDLE_DEVICE": device, "HEDDLE_CPU_TIER": "tuned"}
    done = subprocess.run([program, str(size), str(runs)], env=settings, stdout=subprocess.PIPE, text=True, check=True)
    return float(done.stdout.split()[-2]) / 1000


def sgemm_seconds(blas: ctypes.CDLL, size: int, runs: int) -> float:
    a, b, c = ((ctypes.c_float * size**2)(*[value] * size**2) for value in (1, 2, 0))
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        blas.cblas_sgemm(ROW_MAJOR, AS_IS, TRANSPOSED, size, size, size, one, a, size, b, size, zero, c, size)
        times.append(time.perf_counter() - start)
    time.sleep(0.5)  # Its threads spin for a while.
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvcc", default="heddle-nvcc")
    parser.add_argument("--against-nvcc", help="NVIDIA's nvcc, to compare on a GPU")
    parser.add_argument("--size", type=int, default=1024)
    parser.add_argument("--runs", type=int, default=50)
    arguments = parser.parse_args()
    size, runs = arguments.size, arguments.runs
    with tempfile.TemporaryDirectory() as folder:
        ours = build(arguments.nvcc, Path(folder, "heddle"))
        if arguments.against_nvcc:
            peer = "nvcc"
            theirs = kernel_seconds(build(arguments.against_nvcc, Path(folder, "nvcc")), size, runs, "gpu")
        else:
            blas = ctypes.CDLL("libopenblas.so.0")
            blas.openblas_get_corename.restype = ctypes.c_char_p
            peer = f"OpenBLAS's sgemm for {blas.openblas_get_corename().decode()}"
            theirs = sgemm_seconds(blas, size, runs)
        mine = kernel_seconds(ours, size, runs, "gpu" if arguments.against_nvcc else "cpu")
    for name, seconds in ("Heddle", mine), (peer, theirs):
        print(f"{name}: {seconds * 1000:.4f} ms, {2 * size**3 / seconds / 1e9:.0f} GFLOP/s")
    print(f"Heddle runs at {theirs / mine:.2f} times its speed")


if __name__ == "__main__":
    main()
