"""usage: function_table.py ROOT. Prints the table of docs/libraries.md from the tables that define the functions."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

# Title, table, and a definition of its row that leaves the function's name and its routine.
LIBRARIES = [
    ("cuBLAS", "blas_routines", "__HEDDLE_BLAS(name, version, width, role, routine, ...)=cublas##name##width routine"),
    ("cuBLASLt", "blas_lt_routines", "__HEDDLE_LT(name, role, routine, ...)=cublasLt##name routine"),
    ("cuBLASXt", "blas_xt_routines", "__HEDDLE_XT(name, role, routine, ...)=cublasXt##name routine"),
    ("cuSOLVER", "solver_routines", "__HEDDLE_SOLVER(name, role, routine, ...)=cusolverDn##name routine"),
    ("cuSolverSP", "solver_sparse_routines", "__HEDDLE_SOLVER(name, role, routine, ...)=cusolverSp##name routine"),
    ("cuSolverRF", "solver_refactor_routines", "__HEDDLE_SOLVER(name, role, routine, ...)=name routine"),
    ("cuSPARSE", "sparse_routines", "__HEDDLE_SPARSE(name, role, routine, ...)=cusparse##name routine"),
    ("NCCL", "nccl_routines", "__HEDDLE_NCCL(name, role, routine, ...)=nccl##name routine"),
    ("NVML", "nvml_routines", "__HEDDLE_NVML(name, routine, ...)=nvml##name routine"),
]


def routines(table, definition):
    command = ["c++", "-E", "-P", "-xc++", f"-D{definition}", table]
    words = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return dict(zip(words[::2], words[1::2], strict=True))


def main(root):
    print("| Library | Functions | Work on a CPU | Hints that a CPU accepts and ignores | Refused on a CPU |")
    print("| --- | --- | --- | --- | --- |")
    refusals = []
    for title, table, definition in LIBRARIES:
        served = routines(root / "include" / "heddle" / f"{table}.def", definition)
        refused = [name for name, routine in served.items() if routine == "unsupported"]
        ignored = list(served.values()).count("ignored")
        print(f"| {title} | {len(served)} | {len(served) - ignored - len(refused)} | {ignored} | {len(refused)} |")
        if 0 < len(refused) < len(served):
            # Of a function in four precisions, one name with `?` for the letter.
            stems = [re.sub(r"(?<=[a-z])[SDCZ](?=csr)", "?", name) for name in refused]
            names = " ".join(f"`{name}`" for name in dict.fromkeys(stems))
            refusals.append(textwrap.fill(f"- {title} refuses {names}.", 120, subsequent_indent="  "))
    print("", *refusals, sep="\n")


main(Path(sys.argv[1]))
