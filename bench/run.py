#!/usr/bin/env python3
"""Times each workload under Heddle beside its peers, checks that they agree, and writes JSON and a chart.

The peers are PoCL (in POCL_PREFIX or .deps/pocl), Intel's OpenCL (in INTEL_OPENCL_PREFIX or .deps/intel) and loops
written for the CPU with OpenMP; with --against-nvcc, the same CUDA source built by nvcc. A ratio is the peer's time
over Heddle's, so more is better.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from chart import draw_chart

HERE = Path(__file__).resolve().parent
REPORT_VERSION = 1
TOLERANCE = 1e-6
NATIVE_FLAGS = ["-DBENCH_NATIVE", "-O3", "-march=native", "-fopenmp", "-fno-math-errno", "-fveclib=libmvec"]
POCL_SETTINGS = {"POCL_WORK_GROUP_METHOD": "loopvec", "POCL_VECTORIZER_PREFER_VECTOR_WIDTH": "512"}


@dataclass
class Version:
    name: str
    compiler: str
    flags: list[str]
    environment: dict[str, str] = field(default_factory=dict)


def choose_versions(options: argparse.Namespace) -> list[Version]:
    cuda_flags = ["-x", "cu", "-O3", "-arch=sm_80"]
    versions = [Version("heddle", options.nvcc, cuda_flags)]
    if options.against_nvcc:
        return [*versions, Version("nvcc", options.against_nvcc, cuda_flags)]
    for name, variable, settings in [("pocl", "POCL_PREFIX", POCL_SETTINGS), ("intel", "INTEL_OPENCL_PREFIX", {})]:
        prefix = Path(os.environ.get(variable) or HERE.parent / ".deps" / name).absolute()
        if not prefix.is_dir():
            print(f"note: {name} is left out, since there is no {prefix}; see docs/performance.md", file=sys.stderr)
            continue
        flags = ["-DBENCH_OPENCL", "-O2", f"-I{prefix}/include", f"-L{prefix}/lib", "-lOpenCL"]
        paths = {"OCL_ICD_VENDORS": f"{prefix}/etc/OpenCL/vendors", "LD_LIBRARY_PATH": f"{prefix}/lib"}
        versions.append(Version(name, options.cxx, flags, settings | paths))
    return [*versions, Version("openmp", options.cxx, NATIVE_FLAGS)]


def call(command: list[str], environment: dict[str, str]) -> str:
    try:
        done = subprocess.run(
            command, cwd=HERE, env=os.environ | environment, capture_output=True, text=True, check=False
        )
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def build(workload: str, version: Version, program: Path) -> None:
    found = shutil.which(version.compiler)
    if not found:
        sys.exit(f"cannot find the compiler {version.compiler}; build Heddle with `make`, or name one (see --help)")
    common = ["-std=c++17", "-I.", f'-DBENCH_KERNELS="workloads/{workload}.cuh"', "-o", str(program)]
    call([os.path.abspath(found), *version.flags, f"workloads/{workload}.cpp", *common], {})


def measure(workload: str, versions: list[Version], options: argparse.Namespace) -> dict[str, float]:
    """Each version's best time, with the versions taking turns so that they meet the same machine."""
    programs = {version.name: options.output / f"{workload}-{version.name}" for version in versions}
    for version in versions if not options.no_build else []:
        build(workload, version, programs[version.name])
    best: dict[str, float] = {}
    expected = None
    for version in versions * options.rounds:
        checksum, seconds = map(float, call([str(programs[version.name])], version.environment).split())
        expected = checksum if expected is None else expected
        if not math.isclose(checksum, expected, rel_tol=TOLERANCE):
            sys.exit(f"{workload}: the checksum under {version.name} is {checksum}, but under heddle {expected}")
        best[version.name] = min(seconds, best.get(version.name, seconds))
    return best


def parse_options() -> argparse.Namespace:
    known = sorted(source.stem for source in HERE.glob("workloads/*.cpp"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=known, default=known, metavar="WORKLOAD")
    parser.add_argument("--nvcc", default=str(HERE.parent / "build/bin/heddle-nvcc"), help="Heddle's compiler")
    parser.add_argument("--cxx", default="clang++-22", help="the peers' compiler")
    parser.add_argument("--against-nvcc", metavar="NVCC", help="compare with nvcc instead, on a GPU")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=3, metavar="N")
    parser.add_argument("--output", type=lambda path: Path(path).absolute(), default=HERE.parent / "build/bench")
    parser.add_argument("--no-build", action="store_true", help="run the programs that are already in --output")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    versions = choose_versions(options)
    peers = [version.name for version in versions[1:]]
    print(f"{'workload':<16}{'heddle s':>10}", *(f"{peer + '/heddle':>14}" for peer in peers))
    seconds, ratios = {}, {}
    for workload in options.only:
        times = seconds[workload] = measure(workload, versions, options)
        ratios[workload] = {peer: times[peer] / times["heddle"] for peer in peers}
        print(
            f"{workload:<16}{times['heddle']:>10.4g}", *(f"{r:>14.2f}" for r in ratios[workload].values()), flush=True
        )
    means = {peer: statistics.geometric_mean(row[peer] for row in ratios.values()) for peer in peers}
    print(f"{'geometric mean':<26}", *(f"{mean:>14.2f}" for mean in means.values()))

    report = {"version": REPORT_VERSION, "seconds": seconds, "ratios": ratios, "geometric_means": means}
    (options.output / "results.json").write_text(json.dumps(report, indent=2) + "\n")
    (options.output / "results.svg").write_text(draw_chart(ratios | {"geometric mean": means}))
    print(f"wrote results.json and results.svg in {options.output}")


if __name__ == "__main__":
    main()
