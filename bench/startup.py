#!/usr/bin/env python3
"""Measures what a user waits for around the kernels: a first run, a repeated one, and an idle program's cost."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent / "build/bin"
ROUNDS = 5
PROGRAM = """#include <cstdio>
#include <cstdlib>
#include <sys/resource.h>
#include <unistd.h>
__global__ void add(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += i;
}
double cpu_seconds() { return double(clock()) / CLOCKS_PER_SEC; }
int main(int count, char**) {
  float* x;
  cudaMalloc(&x, 4000);
  add<<<4, 256>>>(x, 1000);
  if (cudaDeviceSynchronize()) return 1;
  if (count == 1) return 0;
  double before = cpu_seconds();
  sleep(2);
  printf("idle for 2 s: %.1f ms of CPU\\n", 1e3 * (cpu_seconds() - before));
  fflush(stdout);
  return system("grep VmHWM /proc/$PPID/status");
}
"""


def seconds(command: list[str | Path], cache: Path) -> float:
    start = time.monotonic()
    subprocess.run(command, env=os.environ | {"XDG_CACHE_HOME": str(cache), "HEDDLE_DEVICE": "cpu"}, check=True)
    return time.monotonic() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = folder / "add.cu"
        source.write_text(PROGRAM)
        run: list[str | Path] = [TOOLS / "heddle", "run", source]
        first = min(seconds(run, folder / str(number)) for number in range(ROUNDS))
        print(f"source to output, with empty caches: {first:.2f} s")
        nvcc = shutil.which("nvcc")
        if nvcc and Path(nvcc).resolve().name != "heddle-nvcc":
            build = min(seconds([nvcc, source, "-o", folder / "add"], folder) for _ in range(ROUNDS))
            print(f"nvcc's build alone: {build:.2f} s, of which that is {first / build:.2f}")
        print(f"unchanged file: {1e3 * min(seconds(run, folder / '0') for _ in range(ROUNDS)):.0f} ms", flush=True)
        seconds([*run, "--", "idle"], folder / "0")


if __name__ == "__main__":
    main()
