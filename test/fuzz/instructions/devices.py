"""Runs a batch of cases on the CPU back end or on an NVIDIA GPU, and asks ptxas which cases are PTX at all."""

import ctypes
import os
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from kernel import CELL_BYTES, FIRST_CASE_LINE, SLOT_BYTES, Case, module_of
from operands import BLOCK, THREADS, all_columns

COLUMNS = all_columns()
CELLS_BYTES = 2 * THREADS * CELL_BYTES


class RunError(Exception):
    pass


def result_bytes(batch: list[Case]) -> int:
    return sum(case.slots for case in batch) * SLOT_BYTES


def run_on_cpu(batch: list[Case], runner: Path, scheduler: str, tier: str) -> bytes:
    with tempfile.NamedTemporaryFile("w", suffix=".ptx") as module, tempfile.TemporaryDirectory() as cache_folder:
        module.write(module_of(batch))
        module.flush()
        sizes = [THREADS // BLOCK, BLOCK, result_bytes(batch), CELLS_BYTES]
        settings = {"HEDDLE_CPU_SCHEDULER": scheduler, "HEDDLE_CPU_TIER": tier, "XDG_CACHE_HOME": cache_folder}
        environment = {**os.environ, **settings}
        command = [str(runner), module.name, *map(str, sizes)]
        done = subprocess.run(command, input=COLUMNS, capture_output=True, env=environment, timeout=600, check=False)
    if done.returncode:
        raise RunError(done.stderr.decode(errors="replace").strip() or f"status {done.returncode}")
    return done.stdout


def driver_call(name: str, *arguments: object) -> None:
    if code := getattr(ctypes.CDLL("libcuda.so.1"), name)(*arguments):
        raise RunError(f"{name} gave error {code}")


@cache
def gpu_context() -> ctypes.c_void_p:
    context = ctypes.c_void_p()
    driver_call("cuInit", 0)
    driver_call("cuCtxCreate_v2", ctypes.byref(context), 0, 0)
    return context


def run_on_gpu(batch: list[Case]) -> bytes:
    """After a failure, this process cannot use the GPU again."""
    gpu_context()
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    driver_call("cuModuleLoadData", ctypes.byref(module), module_of(batch).encode())
    driver_call("cuModuleGetFunction", ctypes.byref(kernel), module, b"cases")
    buffers = [ctypes.c_uint64() for _ in range(3)]
    for buffer, content in zip(buffers, [COLUMNS, bytes(result_bytes(batch)), bytes(CELLS_BYTES)], strict=True):
        driver_call("cuMemAlloc_v2", ctypes.byref(buffer), ctypes.c_size_t(len(content)))
        driver_call("cuMemcpyHtoD_v2", buffer, content, ctypes.c_size_t(len(content)))
    pointers = (ctypes.c_uint64 * 4)(*(buffer.value for buffer in buffers))
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(pointers))
    driver_call("cuLaunchKernel", kernel, THREADS // BLOCK, 1, 1, BLOCK, 1, 1, 0, None, parameters, None)
    results = ctypes.create_string_buffer(result_bytes(batch))
    driver_call("cuMemcpyDtoH_v2", results, buffers[1], ctypes.c_size_t(len(results)))
    for buffer in buffers:
        driver_call("cuMemFree_v2", buffer)
    driver_call("cuModuleUnload", module)
    return results.raw


def accepted_by_ptxas(batch: list[Case]) -> list[Case]:
    while batch:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cases.ptx").write_text(module_of(batch))
            command = ["ptxas", "-O0", "-arch=sm_90a", "cases.ptx", "-o", "cases.cubin"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if not done.returncode:
            break
        lines = {int(line) - FIRST_CASE_LINE for line in re.findall(r"line (\d+); (?:error|fatal)", done.stderr)}
        if lines.isdisjoint(range(len(batch))):  # It does not say where.
            middle = len(batch) // 2
            return accepted_by_ptxas(batch[:middle]) + accepted_by_ptxas(batch[middle:]) if middle else []
        batch = [case for index, case in enumerate(batch) if index not in lines]
    return batch
